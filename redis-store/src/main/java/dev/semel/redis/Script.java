package dev.semel.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The arguments and replies of {@code record.lua}. */
final class Script {
  static final byte[] SOURCE = source();
  static final String SHA = io.lettuce.core.codec.Base16.digest(SOURCE);

  private Script() {}

  record Call(byte[][] keys, byte[][] arguments) {}

  /** A code, and after some codes the record. */
  record Reply(List<Object> items) {
    boolean isYes() {
      return code() == 1;
    }

    Optional<StoredRecord> record() {
      return switch (code()) {
        case 2 -> found(StoredRecord.State.RUNNING);
        case 3 -> found(StoredRecord.State.LAPSED);
        case 4 -> found(StoredRecord.State.COMPLETED);
        default -> Optional.empty();
      };
    }

    private Optional<StoredRecord> found(StoredRecord.State state) {
      return Optional.of(Layout.read(state, (byte[]) items.get(1)));
    }

    private int code() {
      int code = ((Long) items.get(0)).intValue();
      if (code > 4) {
        throw new StoreException(
            StoreException.Kind.UNREADABLE,
            code == 5
                ? "the record is damaged"
                : "the record was written by a newer release of Semel");
      }
      return code;
    }
  }

  static Call call(String operation, RecordId id, long owner) {
    return new Call(
        new byte[][] {Layout.key(id)}, new byte[][] {ascii(operation), Layout.owner(owner)});
  }

  static Call call(
      String operation, Lease lease, Duration ttl, byte[] value, byte[] previousOwner) {
    return new Call(
        new byte[][] {Layout.key(lease.id()), Layout.releasedKey(lease.id(), lease.owner())},
        new byte[][] {
          ascii(operation),
          Layout.owner(lease.owner()),
          ascii(Long.toString(ttl.toMillis())),
          value,
          previousOwner
        });
  }

  private static byte[] ascii(String text) {
    return text.getBytes(US_ASCII);
  }

  private static byte[] source() {
    try (InputStream in = requireNonNull(Script.class.getResourceAsStream("record.lua"))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

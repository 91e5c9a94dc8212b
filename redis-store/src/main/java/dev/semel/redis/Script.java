package dev.semel.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.codec.Base16;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Function;

/** A call of {@code record.lua}. */
record Script<T>(byte[][] keys, byte[][] arguments, Function<ScriptResult, T> reader)
    implements Request<T> {
  private static final byte[] SOURCE = source("record.lua");
  private static final String SHA = Base16.digest(SOURCE);

  /** A code, and after some codes the record. */
  record ScriptResult(List<Object> items) {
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

  /** An operation on a record, which an operator may call for any owner. */
  static <T> Script<T> of(
      String operation, RecordId id, long owner, Function<ScriptResult, T> reader) {
    return new Script<>(
        new byte[][] {Layout.key(id)},
        new byte[][] {ascii(operation), Layout.owner(owner), millis(Store.RELEASE_MEMORY)},
        reader);
  }

  /** An owner's operation. The values are the script's arguments after the TTL. */
  static <T> Script<T> of(
      String operation,
      Lease lease,
      Duration ttl,
      Function<ScriptResult, T> reader,
      byte[]... values) {
    byte[][] arguments = new byte[3 + values.length][];
    arguments[0] = ascii(operation);
    arguments[1] = Layout.owner(lease.owner());
    arguments[2] = millis(ttl);
    System.arraycopy(values, 0, arguments, 3, values.length);
    return new Script<>(
        new byte[][] {Layout.key(lease.id()), Layout.releasedKey(lease.id(), lease.owner())},
        arguments,
        reader);
  }

  @Override
  public CompletionStage<T> sendOn(Connection connection, Future<?> caller) {
    return connection
        .commands()
        .<List<Object>>evalsha(SHA, ScriptOutputType.MULTI, keys, arguments)
        .exceptionallyCompose(
            failure ->
                failure instanceof RedisNoScriptException && !caller.isDone()
                    ? connection.commands().eval(SOURCE, ScriptOutputType.MULTI, keys, arguments)
                    : failedFuture(failure))
        .thenApply(items -> reader.apply(new ScriptResult(items)));
  }

  private static byte[] millis(Duration time) {
    return ascii(Long.toString(time.toMillis()));
  }

  private static byte[] ascii(String text) {
    return text.getBytes(US_ASCII);
  }

  static byte[] source(String file) {
    try (InputStream in = requireNonNull(Script.class.getResourceAsStream(file))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

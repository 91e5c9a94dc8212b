package dev.semel.redis;

import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A call of {@code record.lua} or {@code run.lua}. */
record Script(Lua lua, byte[][] keys, byte[][] arguments) implements Request<Script.Reply> {
  /** A code, and after some codes the record or the note that it had. */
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

    /** How the run was listed before this call changed that. */
    @Nullable Note formerNote() {
      return code() <= 1 && items.size() > 1 ? Note.read((byte[]) items.get(1)) : null;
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

  /** The values are the script's arguments after the TTL. */
  static Script of(
      Lua lua, String operation, byte[][] keys, long owner, Duration ttl, byte[]... values) {
    byte[][] arguments = new byte[3 + values.length][];
    arguments[0] = Lua.text(operation);
    arguments[1] = Layout.owner(owner);
    arguments[2] = Lua.number(ttl.toMillis());
    System.arraycopy(values, 0, arguments, 3, values.length);
    return new Script(lua, keys, arguments);
  }

  @Override
  public CompletionStage<Reply> sendOn(Connection connection, Future<?> caller) {
    return lua.call(connection, caller, keys, arguments).thenApply(Reply::new);
  }
}

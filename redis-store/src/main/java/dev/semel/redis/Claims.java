package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.store.Lease;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.SetArgs;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.ValueOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.RedisCommand;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Claims records. A plain {@code SET NX GET} costs the server a seventh of a script, and settles
 * the two common cases: no record, and a completed one. The script takes all others, and whatever
 * the {@code SET} is refused for, since a server that takes no writes can still replay.
 */
final class Claims {
  /** As in {@code record.lua}: a run's record with a shorter retention gets a copy. */
  private static final Duration COPY_LIFE = Duration.ofHours(1);

  /** Redis 6.2 does not take {@code NX} and {@code GET} together. */
  private volatile boolean serverIsTooOld;

  /**
   * Whether the claim of a record with this retention may be a plain {@code SET}. If that lands
   * after its release, it is stopped only by a key that is still taken, and a short-lived result
   * would not see to that.
   */
  static boolean mayBePlain(Duration retention) {
    return retention.compareTo(Store.RELEASE_MEMORY) >= 0;
  }

  /** A lock has no keys beside its record. */
  Request<StoredRecord> ofLock(Lease lease, byte[] data) {
    return new PendingClaim(lease, data, false).script();
  }

  /** Only the script can clear an earlier claim's steps, or copy a record that expires soon. */
  Request<StoredRecord> ofRun(
      Lease lease, Duration resultRetention, boolean resumable, byte[] data) {
    var claim = new PendingClaim(lease, data, writesBeside(lease, resumable));
    return isBare(lease, resultRetention, resumable) && !serverIsTooOld ? claim : claim.script();
  }

  /** Whether a run's claim needs nothing but its record, however old the server is. */
  static boolean isBare(Lease lease, Duration resultRetention, boolean resumable) {
    return !writesBeside(lease, resumable) && mayBePlain(resultRetention);
  }

  private static boolean writesBeside(Lease lease, boolean resumable) {
    return resumable || lease.retention().compareTo(COPY_LIFE) < 0;
  }

  /** Creates a completed record. Empty if the script must decide. */
  Request<Optional<StoredRecord>> ofCompleted(Lease lease, byte[] value) {
    if (serverIsTooOld) {
      return Request.answer(Optional.empty());
    }
    return (connection, caller) -> {
      AsyncCommand<byte[], byte[], byte[]> set = setIfAbsent(lease, value, lease.retention());
      connection.dispatch(List.of(set));
      return set.handle(
          (found, failure) ->
              settled(found, failure, Layout.read(StoredRecord.State.COMPLETED, value)));
    };
  }

  /** Answers with the value that was there. */
  private static AsyncCommand<byte[], byte[], byte[]> setIfAbsent(
      Lease lease, byte[] value, Duration ttl) {
    CommandArgs<byte[], byte[]> arguments =
        new CommandArgs<>(ByteArrayCodec.INSTANCE).addKey(Layout.key(lease.id())).add(value);
    SetArgs.Builder.nx().px(ttl).build(arguments);
    return new AsyncCommand<>(
        new Command<>(
            CommandType.SET,
            new ValueOutput<>(ByteArrayCodec.INSTANCE),
            arguments.add(CommandType.GET)));
  }

  /** Empty if the script must decide. */
  private Optional<StoredRecord> settled(
      byte @Nullable [] found, @Nullable Throwable failure, StoredRecord written) {
    if (failure instanceof RedisCommandExecutionException) {
      serverIsTooOld |= String.valueOf(failure.getMessage()).contains("syntax error");
      return Optional.empty();
    }
    if (failure != null) {
      throw new CompletionException(failure);
    }
    return found == null ? Optional.of(written) : Layout.readIfCompleted(found);
  }

  /** A claim that begins with one command, which can share a write with others. */
  interface Plain extends Request<StoredRecord> {
    CompletionStage<StoredRecord> sendThrough(
        Consumer<List<RedisCommand<byte[], byte[], ?>>> sender,
        Connection connection,
        Future<?> caller);
  }

  private final class PendingClaim implements Plain {
    private final Lease lease;
    private final boolean writesBeside;
    private final byte[] running;
    private final StoredRecord won;

    PendingClaim(Lease lease, byte[] data, boolean writesBeside) {
      this.lease = lease;
      this.writesBeside = writesBeside;
      running = Layout.running(lease, data);
      won = new StoredRecord(StoredRecord.State.RUNNING, lease.owner(), data);
    }

    @Override
    public CompletionStage<StoredRecord> sendOn(Connection connection, Future<?> caller) {
      return sendThrough(connection::dispatch, connection, caller);
    }

    @Override
    public CompletionStage<StoredRecord> sendThrough(
        Consumer<List<RedisCommand<byte[], byte[], ?>>> sender,
        Connection connection,
        Future<?> caller) {
      AsyncCommand<byte[], byte[], byte[]> set =
          setIfAbsent(lease, running, Layout.runningTtl(lease));
      sender.accept(List.of(set));
      return set.handle(
              (found, failure) ->
                  settled(found, failure, won)
                      .<CompletionStage<StoredRecord>>map(record -> completedFuture(record))
                      .orElseGet(() -> askScript(connection, caller, failure)))
          .thenCompose(record -> record);
    }

    /** If the {@code SET} may have landed, a refusal of the script does not make it unspent. */
    private CompletionStage<StoredRecord> askScript(
        Connection connection, Future<?> caller, @Nullable Throwable errorOfSet) {
      if (caller.isDone()) {
        return failedFuture(Failures.nobodyWaits());
      }
      return script()
          .sendOn(connection, caller)
          .exceptionallyCompose(
              failure ->
                  failedFuture(
                      errorOfSet != null
                              && Failures.ofReply(errorOfSet) == StoreException.Kind.UNSURE
                              && Failures.unwrap(failure) instanceof RedisCommandExecutionException
                          ? errorOfSet
                          : failure));
    }

    Request<StoredRecord> script() {
      byte[][] keys =
          writesBeside
              ? Layout.runKeys(lease.id(), lease.owner())
              : Layout.recordKeys(lease.id(), lease.owner());
      return Script.of(Lua.RECORD, "claim", keys, lease.owner(), Layout.runningTtl(lease), running)
          .map(reply -> reply.isYes() ? won : reply.record().orElseThrow(Claims::released));
    }
  }

  private static StoreException released() {
    return new StoreException(StoreException.Kind.REFUSED, "this owner has been released");
  }
}

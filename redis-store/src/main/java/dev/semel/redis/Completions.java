package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.store.Lease;
import dev.semel.store.StoreException;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.IntegerListOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Completes the runs that have no keys beside their records, with one call of {@code complete.lua}
 * for all that are waiting.
 */
final class Completions {
  private static final int MOST_MEMBERS = 64;

  /** A larger value goes by itself, since the server does nothing else during a script. */
  private static final int LARGEST_VALUE = 16 << 10;

  private record Member(byte[] key, long ttl, byte[] value) {}

  private volatile @Nullable Batch last;

  /** A script's keys must share a slot in a cluster, and behind some proxies. Records never do. */
  private volatile boolean hasSlots;

  Completions(boolean isCluster) {
    hasSlots = isCluster;
  }

  /** Answers false if the record is not completed by this, so that {@code record.lua} must see. */
  Request<Boolean> attempt(Lease lease, byte[] value) {
    var member = new Member(Layout.key(lease.id()), lease.retention().toMillis(), value);
    Request<Boolean> alone =
        (connection, caller) ->
            Lua.COMPLETE
                .call(
                    connection,
                    caller,
                    new byte[][] {member.key()},
                    Lua.text("complete"),
                    Lua.number(member.ttl()),
                    value)
                .thenApply(done -> done.get(0).equals(1L));
    if (hasSlots || value.length > LARGEST_VALUE) {
      return alone;
    }
    Request<Boolean> gathered =
        (connection, caller) -> {
          Batch joined = last;
          int position = joined == null ? -1 : joined.join(connection, member);
          if (joined == null || position < 0) {
            joined = new Batch(connection, member);
            position = 0;
            connection.dispatch(List.of(joined.reply));
            last = joined;
          }
          int at = position;
          return joined.reply.thenApply(done -> done.get(at) == 1);
        };
    return (connection, caller) ->
        gathered
            .sendOn(connection, caller)
            .exceptionallyCompose(
                failure ->
                    isRefusal(Failures.unwrap(failure)) && !caller.isDone()
                        ? alone.sendOn(connection, caller)
                        : failedFuture(failure));
  }

  /** The server may lack the script, or object to another member. Then each goes by itself. */
  private boolean isRefusal(Throwable failure) {
    hasSlots |= String.valueOf(failure.getMessage()).contains("CROSSSLOT");
    return failure instanceof RedisNoScriptException
        || (failure instanceof RedisCommandExecutionException
            && Failures.ofReply(failure) != StoreException.Kind.UNSURE);
  }

  private static final class Batch extends Gathering<Member, List<Long>> {
    Batch(Connection connection, Member first) {
      super(
          CommandType.EVALSHA,
          new IntegerListOutput<>(ByteArrayCodec.INSTANCE),
          connection,
          MOST_MEMBERS,
          first);
    }

    @Override
    void write(List<Member> all, CommandArgs<byte[], byte[]> arguments) {
      arguments.add(Lua.COMPLETE.sha()).add(all.size());
      all.forEach(member -> arguments.addKey(member.key()));
      arguments.add("complete");
      all.forEach(member -> arguments.add(member.ttl()).add(member.value()));
    }
  }
}

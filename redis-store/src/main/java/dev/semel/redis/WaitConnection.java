package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisAsyncCommands;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The connection on which a {@link Primary} is watched and its {@link Confirmer} waits. */
final class WaitConnection {

  private static final long WAIT_MILLIS = 100;
  private static final long SILENCE = SECONDS.toNanos(2);
  private static final long DEATH = SECONDS.toNanos(10);
  private static final Pattern NOT_ALLOWED =
      Pattern.compile("(?i)NOPERM|unknown|unsupported|not supported|not allowed");

  private final AtomicInteger disconnects = new AtomicInteger();
  private final AtomicInteger unanswered = new AtomicInteger();
  private final StatefulRedisConnection<byte[], byte[]> state;
  private volatile long lastHeard = System.nanoTime();

  WaitConnection(StatefulRedisConnection<byte[], byte[]> state) {
    this.state = state;
    Connection.onDisconnect(state, disconnects::incrementAndGet);
  }

  /** Changes with every reconnect. */
  int session() {
    return disconnects.get();
  }

  boolean isStillIn(int session) {
    return session == session() && state.isOpen();
  }

  boolean isOpen() {
    return state.isOpen();
  }

  boolean isSilent() {
    return isSilentFor(SILENCE);
  }

  boolean isDead() {
    return isSilentFor(DEATH);
  }

  /** A replica refuses {@code WAIT} too, but that passes, and it can replay meanwhile. */
  CompletableFuture<?> checkWaitIsAllowed() {
    return await(0)
        .exceptionallyCompose(
            failure -> {
              if (!isErrorReply(failure)) {
                return failedFuture(failure);
              }
              return isRefusal(failure)
                  ? failedFuture(Failures.noWait(Failures.reason(failure)))
                  : completedFuture(0L);
            });
  }

  /** For each write 1 if the server has it, and else 0. */
  CompletableFuture<List<Long>> touch(List<Keepers.Write> writes, boolean asking) {
    byte[][] keys = new byte[writes.size()][];
    byte[][] arguments = new byte[2 * writes.size()][];
    for (int i = 0; i < keys.length; i++) {
      keys[i] = writes.get(i).key();
      arguments[2 * i] = writes.get(i).owner();
      arguments[2 * i + 1] = writes.get(i).state();
    }
    return send(
        commands -> {
          if (asking) {
            var unused = commands.asking();
          }
          return commands.<List<Long>>eval(
              Lua.CONFIRM.source(), ScriptOutputType.MULTI, keys, arguments);
        });
  }

  /** How many replicas have all touches, once that is enough or a short time has passed. */
  CompletableFuture<Long> await(int replicas) {
    return send(commands -> commands.waitForReplication(replicas, WAIT_MILLIS));
  }

  CompletableFuture<Info> info(String section) {
    return send(commands -> commands.info(section)).thenApply(Info::new);
  }

  /** Has no fields if the server refuses to tell. */
  CompletableFuture<Info> replication() {
    return info("replication")
        .exceptionallyCompose(
            failure ->
                isErrorReply(failure) ? completedFuture(new Info("")) : failedFuture(failure));
  }

  /** Whether the server will never take the command from this user. */
  static boolean isRefusal(Throwable failure) {
    return isErrorReply(failure)
        && NOT_ALLOWED.matcher(String.valueOf(Failures.unwrap(failure).getMessage())).find();
  }

  static boolean isErrorReply(Throwable failure) {
    return Failures.unwrap(failure) instanceof RedisCommandExecutionException;
  }

  private boolean isSilentFor(long nanos) {
    return unanswered.get() > 0 && System.nanoTime() - lastHeard > nanos;
  }

  /** Fails where the client would throw. */
  private <T> CompletableFuture<T> send(
      Function<RedisAsyncCommands<byte[], byte[]>, CompletionStage<T>> command) {
    if (unanswered.get() == 0) {
      lastHeard = System.nanoTime();
    }
    unanswered.incrementAndGet();
    return completedFuture(state.async())
        .thenCompose(command)
        .whenComplete(
            (answer, failure) -> {
              lastHeard = System.nanoTime();
              unanswered.decrementAndGet();
            });
  }
}

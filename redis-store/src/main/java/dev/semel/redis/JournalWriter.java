package dev.semel.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.IntegerOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.RedisCommand;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Gathers this node's additions to one journal, and its removals, into few commands. */
final class JournalWriter {
  /** A journal that no node writes to any more goes after this time. */
  static final Duration LIFE = Duration.ofDays(30);

  private static final Duration BETWEEN_REMOVALS = Duration.ofMillis(20);
  private static final int MOST_MEMBERS = 500;

  private final Object lock = new Object();
  private final byte[] key;
  private volatile @Nullable Addition last;
  private List<byte[]> removals = new ArrayList<>();
  private @Nullable Connection pausingOn;

  /** A set that has been empty has lost its TTL. */
  private volatile boolean mayLackTtl = true;

  JournalWriter(String journal) {
    key = journal.getBytes(UTF_8);
  }

  /**
   * The member reaches the server before whatever this thread sends there next.
   *
   * @param next sent behind it, in the same write where that is possible
   */
  CompletableFuture<?> add(
      Connection connection,
      byte[] member,
      long score,
      List<RedisCommand<byte[], byte[], ?>> next) {
    Addition joined = last;
    var scored = new Scored(member, score);
    // An event loop may be the connection's own, whose commands pass those that wait for it.
    if (joined != null
        && !(Thread.currentThread() instanceof FastThreadLocalThread)
        && joined.join(connection, scored) >= 0) {
      connection.dispatch(next);
      return joined.reply;
    }
    var fresh = new Addition(connection, scored);
    List<RedisCommand<byte[], byte[], ?>> commands = new ArrayList<>(List.of(fresh.reply));
    if (mayLackTtl) {
      mayLackTtl = false;
      commands.add(
          new AsyncCommand<>(
              new Command<>(
                  CommandType.PEXPIRE,
                  new IntegerOutput<>(ByteArrayCodec.INSTANCE),
                  new CommandArgs<>(ByteArrayCodec.INSTANCE).addKey(key).add(LIFE.toMillis()))));
    }
    commands.addAll(next);
    connection.dispatch(commands);
    last = fresh;
    return fresh.reply;
  }

  /** Nobody waits for this. What it fails to remove, a sweep does. */
  void remove(Connection connection, byte[] member) {
    boolean now;
    synchronized (lock) {
      removals.add(member);
      now = pausingOn == null || !pausingOn.isOpen();
      if (now) {
        pausingOn = connection;
      }
    }
    if (now) {
      sendRemovals(connection);
    }
  }

  /** Sends those that have gathered, and looks again after a pause if there were any. */
  private void sendRemovals(Connection connection) {
    List<byte[]> members;
    synchronized (lock) {
      members = removals;
      removals = new ArrayList<>();
      if (members.isEmpty()) {
        pausingOn = null;
        return;
      }
    }
    try {
      connection.later(BETWEEN_REMOVALS, () -> sendRemovals(connection));
      var unused = connection.commands().zrem(key, members.toArray(byte[][]::new));
      mayLackTtl = true;
    } catch (RuntimeException closed) {
      // A sweep removes them.
    }
  }

  private record Scored(byte[] member, long score) {}

  private final class Addition extends Gathering<Scored, Long> {
    Addition(Connection connection, Scored first) {
      super(
          CommandType.ZADD,
          new IntegerOutput<>(ByteArrayCodec.INSTANCE),
          connection,
          MOST_MEMBERS,
          first);
      // A cluster client chooses the shard by this, before the members are written.
      getArgs().addKey(key);
    }

    @Override
    void write(List<Scored> all, CommandArgs<byte[], byte[]> arguments) {
      all.forEach(one -> arguments.add(one.score()).add(one.member()));
    }
  }
}

package dev.semel.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisKeyAsyncCommands;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.cluster.models.partitions.Partitions;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.protocol.RedisCommand;
import java.time.Duration;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An open way to a primary, or to a cluster's primaries, and whatever must end with it. */
final class Connection {
  /** False if the client has shut down, and so closes all its connections itself. */
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();

  private final CompletableFuture<Boolean> superseded = new CompletableFuture<>();
  private final StatefulConnection<byte[], byte[]> state;
  private final RedisClusterAsyncCommands<byte[], byte[]> commands;
  private final Keepers keepers;
  private volatile CompletableFuture<?> gone;

  Connection(
      StatefulConnection<byte[], byte[]> state,
      RedisClusterAsyncCommands<byte[], byte[]> commands,
      Keepers keepers) {
    this.state = state;
    this.commands = commands;
    this.keepers = keepers;
    gone = afterClose(() -> closeOnce(state));
  }

  /** Lettuce warns of a second close, and a client that shuts down has made the first. */
  static CompletableFuture<Void> closeOnce(StatefulConnection<?, ?> connection) {
    return isClosed(connection) ? CompletableFuture.allOf() : connection.closeAsync();
  }

  static void onDisconnect(StatefulConnection<?, ?> connection, Runnable action) {
    connection.addListener(
        new RedisConnectionStateListener() {
          @Override
          public void onRedisDisconnected(RedisChannelHandler<?, ?> handler) {
            action.run();
          }
        });
  }

  RedisClusterAsyncCommands<byte[], byte[]> commands() {
    return commands;
  }

  /** Sends commands in this order, and to a single server in one write. */
  void dispatch(List<RedisCommand<byte[], byte[], ?>> inOrder) {
    if (inOrder.size() <= 1 || state instanceof StatefulRedisClusterConnection) {
      // A cluster client would sort them by slot.
      inOrder.forEach(state::dispatch);
    } else {
      state.dispatch(inOrder);
    }
  }

  /** Null unless this leads to a cluster. */
  @Nullable Partitions shards() {
    return state instanceof StatefulRedisClusterConnection<?, ?> cluster
        ? cluster.getPartitions()
        : null;
  }

  /** The ids of the servers that hold keys. Outside a cluster there is one, which is empty. */
  NavigableSet<String> primaries() {
    Partitions shards = shards();
    return new TreeSet<>(
        shards == null
            ? List.of("")
            : shards.stream()
                .filter(node -> !node.hasNoSlots())
                .map(RedisClusterNode::getNodeId)
                .toList());
  }

  /** The commands of one of the {@link #primaries}. */
  CompletableFuture<RedisKeyAsyncCommands<byte[], byte[]>> commandsOf(String primary) {
    if (state instanceof StatefulRedisClusterConnection<byte[], byte[]> cluster) {
      RedisURI address = cluster.getPartitions().getPartitionByNodeId(primary).getUri();
      return cluster
          .getConnectionAsync(address.getHost(), address.getPort())
          .thenApply(StatefulRedisConnection::async);
    }
    return CompletableFuture.completedFuture(commands);
  }

  Keepers keepers() {
    return keepers;
  }

  boolean isOpen() {
    return !closed.isDone() && state.isOpen();
  }

  /** Runs a task, which must not block, now and then again and again until this is closed. */
  void repeat(Duration pause, Runnable task) {
    Future<?> repeating =
        state
            .getResources()
            .eventExecutorGroup()
            .scheduleWithFixedDelay(task, 0, pause.toMillis(), MILLISECONDS);
    onClose(() -> repeating.cancel(false));
  }

  /** Runs a task, which must not block, once. */
  void later(Duration pause, Runnable task) {
    var unused =
        state.getResources().eventExecutorGroup().schedule(task, pause.toMillis(), MILLISECONDS);
  }

  /** Closes this, because another server has become the primary. */
  void supersede() {
    close();
    superseded.complete(true);
  }

  void onSuperseded(Runnable action) {
    var unused = superseded.thenRun(action);
  }

  void onClose(Runnable action) {
    var unused = closed.thenRun(action);
  }

  /** Closes something else together with this. */
  synchronized void own(Supplier<CompletableFuture<Void>> closer) {
    gone = CompletableFuture.allOf(gone, afterClose(closer));
  }

  /** A client would reconnect at its own pace, and send the unanswered commands again. */
  void closeOnLossOf(StatefulConnection<?, ?> part) {
    onDisconnect(part, () -> closed.complete(!isClosed(part)));
  }

  void close() {
    closed.complete(true);
  }

  /** Completes once this and all that it owns have closed. */
  CompletableFuture<?> gone() {
    return gone;
  }

  private CompletableFuture<Void> afterClose(Supplier<CompletableFuture<Void>> closer) {
    return closed.thenCompose(byUs -> byUs ? closer.get() : CompletableFuture.allOf());
  }

  private static boolean isClosed(StatefulConnection<?, ?> connection) {
    return connection instanceof RedisChannelHandler<?, ?> handler && handler.isClosed();
  }
}

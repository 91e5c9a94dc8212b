package dev.semel.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * A client, and so a way to connect.
 *
 * @param clients asked at each new connection, as a framework may restart its client
 * @param name for messages; it holds no password
 * @param shutdown closes the client if it is the store's own
 */
record Server(
    Supplier<? extends AbstractRedisClient> clients,
    boolean isCluster,
    String name,
    Runnable shutdown) {
  record Connection(
      StatefulConnection<byte[], byte[]> state,
      RedisClusterAsyncCommands<byte[], byte[]> commands) {}

  /** Blocks. Sentinels are asked for the primary, and a cluster for its slots, each time. */
  Connection connect() {
    AbstractRedisClient client = clients.get();
    if (client instanceof RedisClusterClient cluster) {
      cluster.refreshPartitions();
      var connection = cluster.connect(ByteArrayCodec.INSTANCE);
      // Lettuce connects to a shard on its first command, and from 7.x on may reject that command.
      CompletableFuture<?>[] shards =
          connection.getPartitions().stream()
              .filter(node -> !node.hasNoSlots())
              .map(
                  node ->
                      connection.getConnectionAsync(
                          node.getUri().getHost(), node.getUri().getPort()))
              .toArray(CompletableFuture<?>[]::new);
      var unused =
          CompletableFuture.allOf(shards)
              .handle((all, failure) -> true)
              .completeOnTimeout(false, 1, SECONDS)
              .join();
      return new Connection(connection, connection.async());
    }
    var connection = ((RedisClient) client).connect(ByteArrayCodec.INSTANCE);
    return new Connection(connection, connection.async());
  }
}

package dev.semel.redis;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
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
      return new Connection(connection, connection.async());
    }
    var connection = ((RedisClient) client).connect(ByteArrayCodec.INSTANCE);
    return new Connection(connection, connection.async());
  }
}

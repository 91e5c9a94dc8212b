package dev.semel.redis;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns of a server that may drop records, which would allow a second run. */
final class EvictionWatch {
  private static final Logger log = LoggerFactory.getLogger(RedisStore.class);
  private static final long AFTER_FAILURE = SECONDS.toNanos(10);
  private static final long AFTER_ANSWER = MINUTES.toNanos(5);

  private final Set<String> warned = ConcurrentHashMap.newKeySet();
  private final Map<String, Long> nextCheckOfNode = new ConcurrentHashMap<>();
  private final String server;

  EvictionWatch(String server) {
    this.server = server;
  }

  void check(StatefulRedisConnection<byte[], byte[]> connection) {
    var unused = check(connection, server);
  }

  /**
   * Checks the nodes that are new or due. Replicas count too: one that is promoted in a planned
   * failover is used with no new connection to the cluster.
   */
  CompletableFuture<?> check(RedisClusterClient client) {
    long now = System.nanoTime();
    List<RedisClusterNode> due =
        client.getPartitions().stream()
            .filter(node -> !node.is(RedisClusterNode.NodeFlag.FAIL))
            .filter(node -> now - nextCheckOfNode.getOrDefault(node.getNodeId(), now) >= 0)
            .toList();
    if (due.isEmpty()) {
      return CompletableFuture.allOf();
    }
    due.forEach(node -> nextCheckOfNode.put(node.getNodeId(), now + AFTER_FAILURE));
    return client
        .connectAsync(ByteArrayCodec.INSTANCE)
        .thenCompose(
            cluster ->
                CompletableFuture.allOf(
                        due.stream()
                            .map(node -> check(cluster, node))
                            .toArray(CompletableFuture<?>[]::new))
                    .orTimeout(5, SECONDS)
                    .whenComplete(
                        (all, failure) -> {
                          var unused = Connection.closeOnce(cluster);
                        }));
  }

  private CompletableFuture<?> check(
      StatefulRedisClusterConnection<byte[], byte[]> cluster, RedisClusterNode node) {
    Address address = Address.of(node.getUri());
    return cluster
        .getConnectionAsync(address.host(), address.port())
        .thenCompose(connection -> check(connection, "The node " + address + " of " + server))
        .thenRun(() -> nextCheckOfNode.put(node.getNodeId(), System.nanoTime() + AFTER_ANSWER));
  }

  /** Asks {@code INFO}, since managed services refuse {@code CONFIG}. */
  private CompletionStage<Void> check(
      StatefulRedisConnection<byte[], byte[]> connection, String name) {
    return connection
        .async()
        .info("memory")
        .thenAccept(
            info -> {
              String policy = new Info(info).text("maxmemory_policy");
              if (!policy.isEmpty() && !policy.equals("noeviction") && warned.add(name)) {
                log.warn(
                    "{} has maxmemory-policy {}, so it may evict records, and a retry would then"
                        + " run again. Set it to noeviction.",
                    name,
                    policy);
              }
            });
  }
}

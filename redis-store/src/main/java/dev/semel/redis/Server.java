package dev.semel.redis;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.redis.internal.ListedNodes;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.codec.ByteArrayCodec;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A client, and so a way to connect. */
final class Server {
  private static final Duration INSPECTION = Duration.ofSeconds(2);

  private final Supplier<? extends AbstractRedisClient> clients;
  private final boolean isCluster;
  private final String name;
  private final int replicas;
  private final Runnable shutdown;
  private final EvictionWatch evictions;
  private final ReplicaWatch replicaWatch;
  private final Sentinels sentinels;

  /**
   * Does not connect.
   *
   * @param clients asked at each new connection, as a framework may restart its client
   * @param name for messages; it holds no password
   * @param replicas how many must confirm a write
   * @param shutdown closes the client if it is the store's own
   */
  Server(
      Supplier<? extends AbstractRedisClient> clients,
      boolean isCluster,
      String name,
      int replicas,
      Runnable shutdown) {
    this.clients = clients;
    this.isCluster = isCluster;
    this.name = name;
    this.replicas = replicas;
    this.shutdown = shutdown;
    evictions = new EvictionWatch(name);
    replicaWatch = new ReplicaWatch(name, replicas);
    sentinels = new Sentinels(new FailoverWarning(name, replicas));
  }

  boolean isCluster() {
    return isCluster;
  }

  String name() {
    return name;
  }

  boolean hasReplicasToConfirm() {
    return replicas > 0;
  }

  void shutDown() {
    shutdown.run();
  }

  /** Blocks. Sentinels are asked for the primary, and a cluster for its slots, each time. */
  Connection connect() {
    AbstractRedisClient any = clients.get();
    if (any instanceof RedisClusterClient cluster) {
      return toCluster(cluster);
    }
    var client = (RedisClient) any;
    if (clients instanceof ListedNodes listed) {
      RedisURI primary = PrimarySearch.among(client, listed.nodes());
      return toPrimary(() -> client.connect(ByteArrayCodec.INSTANCE, primary));
    }
    RedisURI uri = uriOf(client);
    if (uri.getSentinels().isEmpty()) {
      return toPrimary(() -> client.connect(ByteArrayCodec.INSTANCE));
    }
    return sentinels.follow(
        client,
        uri,
        (primary, sentinel) -> {
          Connection connection = toPrimary(() -> client.connect(ByteArrayCodec.INSTANCE, primary));
          if (replicas > 0) {
            connection.repeat(INSPECTION, () -> replicaWatch.check(sentinel.countReplicas()));
          }
          return connection;
        });
  }

  private Connection toPrimary(Supplier<StatefulRedisConnection<byte[], byte[]>> connector) {
    StatefulRedisConnection<byte[], byte[]> state = connector.get();
    Connection connection;
    try {
      connection =
          replicas == 0
              ? new Connection(state, state.async(), null)
              : withConfirmer(state, connector.get());
    } catch (RuntimeException e) {
      state.close();
      throw e;
    }
    connection.closeOnLossOf(state);
    evictions.check(state);
    return connection;
  }

  private Connection withConfirmer(
      StatefulRedisConnection<byte[], byte[]> state,
      StatefulRedisConnection<byte[], byte[]> waiting) {
    Confirmer confirmer;
    try {
      confirmer = Confirmer.open(waiting, replicas).orTimeout(3, SECONDS).join();
    } catch (RuntimeException e) {
      waiting.close();
      throw e;
    }
    var connection = new Connection(state, state.async(), confirmer);
    connection.own(() -> Connection.closeOnce(waiting));
    connection.closeOnLossOf(waiting);
    connection.repeat(INSPECTION, () -> replicaWatch.check(confirmer.countReplicas()));
    return connection;
  }

  private Connection toCluster(RedisClusterClient client) {
    client.refreshPartitions();
    var state = client.connect(ByteArrayCodec.INSTANCE);
    Shards shards = replicas == 0 ? null : new Shards(state, replicas);
    var connection = new Connection(state, state.async(), shards);
    // Lettuce connects to a shard on its first command, and from 7.x on may reject that command.
    CompletableFuture<?>[] primaries =
        state.getPartitions().stream()
            .filter(node -> !node.hasNoSlots())
            .map(node -> state.getConnectionAsync(node.getUri().getHost(), node.getUri().getPort()))
            .toArray(CompletableFuture<?>[]::new);
    CompletableFuture<?> confirmers = shards == null ? CompletableFuture.allOf() : shards.open();
    var unused =
        CompletableFuture.allOf(
                CompletableFuture.allOf(primaries), confirmers, evictions.check(client))
            .handle((all, failure) -> true)
            .completeOnTimeout(false, 1, SECONDS)
            .join();
    if (confirmers.isCompletedExceptionally()) {
      state.close();
      confirmers.join();
    }
    connection.repeat(
        INSPECTION,
        () -> {
          var unusedCheck = evictions.check(client);
          replicaWatch.check(state.getPartitions());
        });
    return connection;
  }

  /** Lettuce has no getter, and nothing else tells where a client's Sentinels are. */
  private static RedisURI uriOf(RedisClient client) {
    try {
      Field uri = RedisClient.class.getDeclaredField("redisURI");
      uri.setAccessible(true);
      return (RedisURI) requireNonNull(uri.get(client));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("RedisURI is not available from this release of Lettuce", e);
    }
  }
}

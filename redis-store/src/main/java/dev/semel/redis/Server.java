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
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A client, and so a way to connect. */
final class Server {
  private static final Duration INSPECTION = Duration.ofSeconds(2);

  private final Supplier<? extends AbstractRedisClient> clients;
  private final @Nullable Function<RedisClient, RedisURI> uris;
  private final boolean isCluster;
  private final String name;
  private final Safeguards safeguards;
  private final Runnable shutdown;
  private final LossWatch losses = new LossWatch();
  private final Primaries primaries;
  private final ReplicaWatch replicaWatch;
  private final Sentinels sentinels;

  /**
   * Does not connect.
   *
   * @param clients asked at each new connection, as a framework may restart its client
   * @param uris tells where a client leads; a cluster and a list of nodes need none
   * @param name for messages; it holds no password
   * @param shutdown closes the client if it is the store's own
   */
  Server(
      Supplier<? extends AbstractRedisClient> clients,
      @Nullable Function<RedisClient, RedisURI> uris,
      boolean isCluster,
      String name,
      Safeguards safeguards,
      Runnable shutdown) {
    this.clients = clients;
    this.isCluster = isCluster;
    this.name = name;
    this.uris = uris;
    this.safeguards = safeguards;
    this.shutdown = shutdown;
    replicaWatch = new ReplicaWatch(name, safeguards.replicas());
    primaries = new Primaries(safeguards, replicaWatch, losses::metNewServer);
    sentinels = new Sentinels(new FailoverWarning(name, safeguards.replicas()));
  }

  boolean isCluster() {
    return isCluster;
  }

  String name() {
    return name;
  }

  LossWatch losses() {
    return losses;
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
      return toPrimary(() -> client.connect(ByteArrayCodec.INSTANCE, primary), Quorum.Witness.NONE);
    }
    RedisURI uri = requireNonNull(uris).apply(client);
    if (uri.getSentinels().isEmpty()) {
      return toPrimary(() -> client.connect(ByteArrayCodec.INSTANCE), Quorum.Witness.NONE);
    }
    return sentinels.follow(
        client,
        uri,
        (primary, sentinel, witness) -> {
          Connection connection =
              toPrimary(() -> client.connect(ByteArrayCodec.INSTANCE, primary), witness);
          if (safeguards.replicas() > 0) {
            connection.repeat(INSPECTION, () -> replicaWatch.check(sentinel.countReplicas()));
          }
          return connection;
        });
  }

  private Connection toPrimary(
      Supplier<StatefulRedisConnection<byte[], byte[]>> connector, Quorum.Witness witness) {
    StatefulRedisConnection<byte[], byte[]> state = connector.get();
    StatefulRedisConnection<byte[], byte[]> waiting;
    try {
      waiting = connector.get();
    } catch (RuntimeException e) {
      state.close();
      throw e;
    }
    Primary primary;
    try {
      primary = primaries.watch(waiting, name, witness).orTimeout(3, SECONDS).join();
    } catch (RuntimeException e) {
      state.close();
      waiting.close();
      throw e;
    }
    var connection = new Connection(state, state.async(), primary);
    connection.own(() -> Connection.closeOnce(waiting));
    connection.closeOnLossOf(state);
    connection.closeOnLossOf(waiting);
    connection.repeat(Primary.PAUSE, primary::look);
    return connection;
  }

  private Connection toCluster(RedisClusterClient client) {
    client.refreshPartitions();
    var state = client.connect(ByteArrayCodec.INSTANCE);
    var shards = new Shards(state, primaries, name);
    var connection = new Connection(state, state.async(), shards);
    // Lettuce connects to a shard on its first command, and from 7.x on may reject that command.
    CompletableFuture<?>[] opening =
        state.getPartitions().stream()
            .filter(node -> !node.hasNoSlots())
            .map(node -> state.getConnectionAsync(node.getUri().getHost(), node.getUri().getPort()))
            .toArray(CompletableFuture<?>[]::new);
    CompletableFuture<?> watches = shards.open();
    var unused =
        CompletableFuture.allOf(CompletableFuture.allOf(opening), watches)
            .handle((all, failure) -> true)
            .completeOnTimeout(false, 1, SECONDS)
            .join();
    if (watches.isCompletedExceptionally()) {
      state.close();
      watches.join();
    }
    connection.repeat(Primary.PAUSE, shards::look);
    connection.repeat(INSPECTION, () -> replicaWatch.check(state.getPartitions()));
    return connection;
  }
}

package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.store.StoreException;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.Partitions;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The servers of a cluster. Each write is confirmed by the shard that has its key. */
final class Shards implements Keepers {
  private static final Pattern REDIRECT = Pattern.compile("(MOVED|ASK) \\d+ \\[?(.*?)]?:(\\d+)");
  private static final int MAX_REDIRECTS = 3;

  private final Map<String, CompletableFuture<Primary>> byNode = new ConcurrentHashMap<>();
  private final StatefulRedisClusterConnection<byte[], byte[]> cluster;
  private final Primaries primaries;
  private final String name;

  Shards(StatefulRedisClusterConnection<byte[], byte[]> cluster, Primaries primaries, String name) {
    this.cluster = cluster;
    this.primaries = primaries;
    this.name = name;
  }

  /**
   * Connects to each node, and to the replicas too, so that start-up can name one that would evict.
   * Fails only if one is misconfigured, as the others can serve.
   */
  CompletableFuture<?> open() {
    return CompletableFuture.allOf(
        cluster.getPartitions().stream()
            .filter(node -> !node.is(RedisClusterNode.NodeFlag.FAIL))
            .map(
                node ->
                    watched(node)
                        .thenApply(opened -> true)
                        .exceptionallyCompose(
                            failure ->
                                Failures.ofConnecting(failure) == StoreException.Kind.MISCONFIGURED
                                    ? failedFuture(failure)
                                    : completedFuture(false)))
            .toArray(CompletableFuture<?>[]::new));
  }

  /** Has each node looked at again, and tries once more to reach those that were down. */
  void look() {
    Partitions nodes = cluster.getPartitions();
    byNode.keySet().removeIf(id -> nodes.getPartitionByNodeId(id) == null);
    byNode.values().removeIf(CompletableFuture::isCompletedExceptionally);
    opened().forEach(Primary::look);
  }

  @Override
  public boolean keepUp(byte[] key) {
    Primary primary = ifOpen(watched(primaryOf(key)));
    return primary != null && primary.keepUp(key);
  }

  @Override
  public CompletableFuture<?> admit(byte[] key) {
    return watched(primaryOf(key)).thenCompose(primary -> primary.admit(key));
  }

  @Override
  public boolean mustConfirm(byte[] key) {
    Primary primary = ifOpen(watched(primaryOf(key)));
    return primary == null || primary.mustConfirm(key);
  }

  @Override
  public Optional<String> eviction() {
    return opened().flatMap(node -> node.eviction().stream()).findFirst();
  }

  @Override
  public CompletableFuture<?> confirm(Write write, Future<?> caller) {
    return confirm(primaryOf(write.key()), write, caller, false, MAX_REDIRECTS);
  }

  /** Lettuce follows no redirect on the connection to one node. */
  private CompletableFuture<Boolean> confirm(
      @Nullable RedisClusterNode node, Write write, Future<?> caller, boolean asking, int tries) {
    return watched(node)
        .thenCompose(primary -> primary.confirmer().confirm(write, caller, asking))
        .exceptionallyCompose(
            failure -> {
              Matcher to = REDIRECT.matcher(String.valueOf(Failures.root(failure).getMessage()));
              if (tries == 0 || !to.matches()) {
                return failedFuture(failure);
              }
              RedisClusterNode target =
                  cluster.getPartitions().getPartition(to.group(2), Integer.parseInt(to.group(3)));
              return confirm(target, write, caller, to.group(1).equals("ASK"), tries - 1);
            });
  }

  private Stream<Primary> opened() {
    return byNode.values().stream().flatMap(node -> Stream.ofNullable(ifOpen(node)));
  }

  private static @Nullable Primary ifOpen(CompletableFuture<Primary> node) {
    return node.isDone() && !node.isCompletedExceptionally() ? node.join() : null;
  }

  private @Nullable RedisClusterNode primaryOf(byte[] key) {
    return cluster.getPartitions().getMasterBySlot(SlotHash.getSlot(key));
  }

  /** The connection for a node's id is not the one for its address, which commands go by. */
  private CompletableFuture<Primary> watched(@Nullable RedisClusterNode node) {
    if (node == null) {
      return failedFuture(
          new Unconfirmed(Unconfirmed.Cause.CONNECTION, "has no known primary for the key"));
    }
    return byNode.computeIfAbsent(
        node.getNodeId(),
        id ->
            completedFuture(id)
                .thenCompose(cluster::getConnectionAsync)
                .thenCompose(
                    connection ->
                        primaries.watch(
                            connection,
                            "The node " + Address.of(node.getUri()) + " of " + name,
                            Quorum.Witness.NONE)));
  }
}

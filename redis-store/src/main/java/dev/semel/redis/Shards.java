package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.store.StoreException;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The replicas of a cluster. Each write is confirmed by the shard that has its key. */
final class Shards implements Replicas {
  private static final Pattern REDIRECT = Pattern.compile("(MOVED|ASK) \\d+ \\[?(.*?)]?:(\\d+)");
  private static final int MAX_REDIRECTS = 3;

  private final Map<String, CompletableFuture<Confirmer>> byNode = new ConcurrentHashMap<>();
  private final StatefulRedisClusterConnection<byte[], byte[]> cluster;
  private final int wanted;

  Shards(StatefulRedisClusterConnection<byte[], byte[]> cluster, int wanted) {
    this.cluster = cluster;
    this.wanted = wanted;
  }

  /** Connects to each shard. Fails only if one is misconfigured, as the others can serve. */
  CompletableFuture<?> open() {
    return CompletableFuture.allOf(
        cluster.getPartitions().stream()
            .filter(node -> !node.hasNoSlots())
            .map(
                node ->
                    confirmer(node)
                        .thenApply(opened -> true)
                        .exceptionallyCompose(
                            failure ->
                                Failures.ofConnecting(failure) == StoreException.Kind.MISCONFIGURED
                                    ? failedFuture(failure)
                                    : completedFuture(false)))
            .toArray(CompletableFuture<?>[]::new));
  }

  @Override
  public boolean keepUp(byte[] key) {
    CompletableFuture<Confirmer> confirmer = confirmer(primaryOf(key));
    return confirmer.isDone()
        && !confirmer.isCompletedExceptionally()
        && confirmer.join().keepUp(key);
  }

  @Override
  public CompletableFuture<?> admit(byte[] key) {
    return confirmer(primaryOf(key)).thenCompose(confirmer -> confirmer.admit(key));
  }

  @Override
  public CompletableFuture<?> confirm(Write write, Future<?> caller) {
    return confirm(primaryOf(write.key()), write, caller, false, MAX_REDIRECTS);
  }

  /** Lettuce follows no redirect on the connection to one node. */
  private CompletableFuture<Boolean> confirm(
      @Nullable RedisClusterNode node, Write write, Future<?> caller, boolean asking, int tries) {
    return confirmer(node)
        .thenCompose(confirmer -> confirmer.confirm(write, caller, asking))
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

  private @Nullable RedisClusterNode primaryOf(byte[] key) {
    return cluster.getPartitions().getMasterBySlot(SlotHash.getSlot(key));
  }

  /** The connection for a node's id is not the one for its address, which commands go by. */
  private CompletableFuture<Confirmer> confirmer(@Nullable RedisClusterNode node) {
    if (node == null) {
      return failedFuture(
          new Unconfirmed(Unconfirmed.Cause.CONNECTION, "has no known primary for the key"));
    }
    return byNode.computeIfAbsent(
        node.getNodeId(),
        id ->
            completedFuture(id)
                .thenCompose(cluster::getConnectionAsync)
                .thenCompose(connection -> Confirmer.open(connection, wanted)));
  }
}

package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.groupingBy;

import dev.semel.redis.Samples.Sample;
import dev.semel.store.Lease;
import dev.semel.store.LostRecords;
import dev.semel.store.RecordId;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.models.partitions.Partitions;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Notices a server that has come back without its records. Its settings would not tell: it may have
 * saved all as it stopped, or have lost its disk with the append-only file. So once a new server
 * answers, this looks for {@link Samples} of what the node has written.
 */
final class LossWatch {
  /** A record that is this close to its end may have expired by the server's clock. */
  private static final long MARGIN_MILLIS = 2000;

  private final Map<String, Watched> namespaces = new ConcurrentHashMap<>();

  /** The time is when the latest server was met that has not been searched yet, or else 0. */
  private record Watched(Samples samples, AtomicLong newServerAt) {}

  private record Found(Sample sample, String shard, boolean isThere) {}

  void completed(Lease lease, long sentAt) {
    watched(lease.id().namespace()).samples().add(new Sample(lease, sentAt));
  }

  void forgotten(RecordId id) {
    watched(id.namespace()).samples().drop(id);
  }

  void metNewServer() {
    for (Watched watched : namespaces.values()) {
      var unused = watched.samples().keep();
      watched.newServerAt().set(System.currentTimeMillis() + 1);
    }
  }

  /** Asks Redis only after a new server has been met. If that fails, the next call asks again. */
  CompletableFuture<Optional<LostRecords>> search(String namespace, Commands commands) {
    Watched watched = watched(namespace);
    List<Sample> samples = watched.samples().keep();
    long metAt = watched.newServerAt().get();
    if (metAt == 0) {
      return completedFuture(Optional.empty());
    }
    return commands.send(
        Request.all(samples.stream().filter(one -> one.at() < metAt).map(LossWatch::find).toList())
            .map(found -> judge(watched, found, metAt)));
  }

  private static Optional<LostRecords> judge(Watched watched, List<Found> found, long metAt) {
    long soon = System.currentTimeMillis() + MARGIN_MILLIS;
    OptionalLong from =
        found.stream()
            .filter(one -> one.sample().outlives(soon))
            .collect(groupingBy(Found::shard))
            .values()
            .stream()
            .flatMapToLong(shard -> startOfLoss(shard).stream())
            .min();
    watched
        .samples()
        .drop(found.stream().filter(one -> !one.isThere()).map(Found::sample).toList());
    watched.newServerAt().compareAndSet(metAt, 0);
    return from.stream()
        .mapToObj(
            start -> new LostRecords(Instant.ofEpochMilli(start), Instant.ofEpochMilli(metAt)))
        .findFirst();
  }

  /**
   * A server loses all writes from some time on, so a single gap is a record that somebody has
   * removed. If none is left, the loss reaches as far back as a record lasts.
   */
  private static OptionalLong startOfLoss(List<Found> oldestFirst) {
    Found last = oldestFirst.get(oldestFirst.size() - 1);
    long missing = oldestFirst.stream().filter(one -> !one.isThere()).count();
    if (missing == 0 || (missing == 1 && last.isThere() && oldestFirst.get(0).isThere())) {
      return OptionalLong.empty();
    }
    OptionalLong lastKept =
        oldestFirst.stream().takeWhile(Found::isThere).mapToLong(one -> one.sample().at()).max();
    return lastKept.isPresent()
        ? lastKept
        : oldestFirst.stream()
            .mapToLong(one -> last.sample().at() - one.sample().lease().retention().toMillis())
            .min();
  }

  /** A retry may have made the record anew, but then under another owner. */
  private static Request<Found> find(Sample sample) {
    byte[] key = Layout.key(sample.lease().id());
    return (connection, caller) ->
        connection
            .commands()
            .getrange(key, 0, Layout.HEAD - 1)
            .thenApply(
                head ->
                    new Found(
                        sample,
                        shardOf(key, connection),
                        Layout.readIfCompleted(head)
                            .filter(record -> record.owner() == sample.lease().owner())
                            .isPresent()));
  }

  private static String shardOf(byte[] key, Connection connection) {
    Partitions shards = connection.shards();
    RedisClusterNode node = shards == null ? null : shards.getMasterBySlot(SlotHash.getSlot(key));
    return node == null ? "" : node.getNodeId();
  }

  private Watched watched(String namespace) {
    return namespaces.computeIfAbsent(
        namespace, unknown -> new Watched(new Samples(), new AtomicLong()));
  }
}

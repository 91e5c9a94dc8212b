package dev.semel.redis;

import static dev.semel.rig.Wait.until;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import dev.semel.store.Lease;
import dev.semel.store.Listing;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.SlotHash;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Which calls wait for a replica. The clients are an application's, which reconnect at will. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ConfirmationTest {
  private static final byte[] DATA = {1};

  abstract static class Topology {
    private AbstractRedisClient client;
    Store store;

    abstract RedisGroup redis();

    abstract AbstractRedisClient newClient();

    @BeforeEach
    void open() {
      client = newClient();
      store = RedisStore.using(client);
    }

    @AfterEach
    void close() {
      lag(Duration.ZERO);
      store.close();
      client.shutdown(0, 2, SECONDS);
    }

    @Test
    void writesWaitForTheReplicaWhileReplaysAndRenewalsPass() {
      Lease finished = claimed();
      Lease running = claimed();
      Lease lapsed = claimed();
      List<Lease> ending = List.of(claimed(), claimed(), claimed());
      store.complete(finished, DATA).join();
      store.abandon(lapsed, DATA, new Listing(null, null, Duration.ZERO)).join();
      lag(Duration.ofHours(1));

      List<CompletableFuture<?>> writes =
          List.of(
              store.claim(onFirstShard(), DATA),
              store.claim(lockOnFirstShard(), DATA),
              store.takeOver(Leases.forAnotherOwner(lapsed), lapsed.owner(), DATA),
              store.complete(ending.get(0), DATA),
              store.abandon(ending.get(1), DATA, new Listing(null, null, Duration.ZERO)),
              store.release(ending.get(2)));
      awaitWaits(2);

      assertThat(store.claim(Leases.forAnotherOwner(finished), DATA).join().state())
          .isEqualTo(StoredRecord.State.COMPLETED);
      assertThat(store.renew(running).join()).isTrue();
      assertThat(writes).noneMatch(Topology::succeeded);
      writes.forEach(write -> write.cancel(false));
    }

    @Test
    void writesOfRunsAndStepsWaitForTheReplica() {
      var listing = new Listing(Instant.now(), null, Duration.ZERO);
      List<Lease> runs = List.of(claimed(), claimed(), claimed(), claimed());
      store.complete(runs.get(3), DATA).join();
      assertThat(store.appendStep(runs.get(0), 0, DATA).join()).isTrue();
      lag(Duration.ofHours(1));

      List<CompletableFuture<?>> writes =
          List.of(
              store.claim(onFirstShard(), Duration.ofHours(1), false, DATA),
              store.claim(onFirstShard(), Duration.ofHours(1), true, DATA),
              store.appendStep(runs.get(0), 0, DATA),
              store.appendStep(runs.get(0), 1, DATA),
              store.abandon(runs.get(1), DATA, listing),
              store.completeInDoubt(runs.get(2), DATA, listing),
              store.reopen(Leases.forAnotherOwner(runs.get(3)), runs.get(3).owner(), DATA));
      awaitWaits(4);

      assertThat(writes).noneMatch(Topology::succeeded);
      lag(Duration.ZERO);
      until(() -> writes.stream().allMatch(CompletableFuture::isDone));
      assertThat(writes.get(3).join()).isEqualTo(true);
    }

    @Test
    void repeatedWriteWaitsThoughItChangesNothing() {
      Lease lease = onFirstShard();
      store.find(lease.id()).join();
      lag(Duration.ofHours(1));
      CompletableFuture<?> first = store.claim(lease, DATA);
      awaitWaits(1);

      try (Store another = RedisStore.using(client)) {
        CompletableFuture<?> second = another.claim(lease, DATA);
        awaitWaits(6);
        assertThat(List.of(first, second)).noneMatch(Topology::succeeded);
      }
    }

    /** On a new connection {@code WAIT} succeeds at once. */
    @Test
    void reconnectVoidsTheConfirmation() {
      claimed();
      lag(Duration.ofHours(1));
      CompletableFuture<?> claim = store.claim(onFirstShard(), DATA);
      until(() -> killWaitingConnection().equals("1"));
      long waits = waits();
      until(() -> claim.isDone() || waits() > waits + 3);

      assertThat(succeeded(claim)).isFalse();
      lag(Duration.ZERO);
      until(() -> store.claim(onFirstShard(), DATA).handle((won, e) -> e == null).join());
    }

    @Test
    void oneWaitConfirmsManyWrites() {
      claimed();
      long before = waits();
      primary().process().freeze();
      List<CompletableFuture<StoredRecord>> claims =
          Stream.generate(() -> store.claim(onFirstShard(), DATA)).limit(500).toList();
      primary().process().thaw();

      claims.forEach(CompletableFuture::join);
      assertThat(waits() - before).isBetween(1L, 50L);
    }

    /** Each {@code WAIT} ends before the replica answers, and new writes keep coming. */
    @Test
    void replicaThatAlwaysLagsStillConfirms() {
      claimed();
      lag(Duration.ofMillis(500));
      CompletableFuture<StoredRecord> claim = store.claim(onFirstShard(), DATA);

      until(
          () -> {
            var unused = store.claim(onFirstShard(), DATA);
            return claim.isDone();
          });
      assertThat(claim.join().state()).isEqualTo(StoredRecord.State.RUNNING);
    }

    RedisServer primary() {
      return redis().server(0);
    }

    void lag(Duration lag) {
      redis().proxy().lag(redis().successor(), lag);
    }

    static Lease onFirstShard() {
      return Stream.generate(Leases::ofRun).filter(Topology::isOnFirstShard).findFirst().get();
    }

    private static Lease lockOnFirstShard() {
      return Stream.generate(Leases::ofLock).filter(Topology::isOnFirstShard).findFirst().get();
    }

    private static boolean isOnFirstShard(Lease lease) {
      return SlotHash.getSlot(Layout.key(lease.id())) < 16384 / 3;
    }

    private static boolean succeeded(CompletableFuture<?> call) {
      return call.isDone() && !call.isCompletedExceptionally();
    }

    private Lease claimed() {
      Lease lease = onFirstShard();
      store.claim(lease, DATA).join();
      return lease;
    }

    private String killWaitingConnection() {
      return primary()
          .cli("client", "list")
          .lines()
          .filter(line -> line.contains("flags=b"))
          .map(line -> primary().cli("client", "kill", "id", line.replaceAll("^id=(\\d+).*", "$1")))
          .findFirst()
          .orElse("0");
    }

    private void awaitWaits(int more) {
      long goal = waits() + more;
      until(() -> waits() >= goal);
    }

    private long waits() {
      return primary().info("cmdstat_wait:calls=");
    }
  }

  @Nested
  class Standalone extends Topology {
    @AutoClose static final RedisGroup redis = RedisGroup.replicated(1);

    @Override
    RedisGroup redis() {
      return redis;
    }

    @Override
    AbstractRedisClient newClient() {
      return RedisClient.create(redis.url());
    }
  }

  @Nested
  class Cluster extends Topology {
    @AutoClose static final RedisGroup redis = RedisGroup.cluster(true);

    @Override
    RedisGroup redis() {
      return redis;
    }

    @Override
    AbstractRedisClient newClient() {
      return RedisClusterClient.create(redis.server(1).url());
    }

    @Test
    void shardWithASlowReplicaDoesNotHoldUpTheOthers() {
      Lease elsewhere =
          Stream.generate(Leases::ofRun)
              .filter(lease -> !Topology.isOnFirstShard(lease))
              .findFirst()
              .get();
      lag(Duration.ofHours(1));
      CompletableFuture<StoredRecord> held = store.claim(onFirstShard(), DATA);

      assertThat(store.claim(elsewhere, DATA).join().owner()).isEqualTo(elsewhere.owner());
      assertThat(Topology.succeeded(held)).isFalse();
    }

    @Test
    void keyInASlotThatIsMovingIsConfirmedByItsNewShard() {
      Lease lease = onFirstShard();
      String slot = Integer.toString(SlotHash.getSlot(Layout.key(lease.id())));
      RedisServer target = redis.server(1);
      target.cli("cluster", "setslot", slot, "importing", primary().cli("cluster", "myid"));
      primary().cli("cluster", "setslot", slot, "migrating", target.cli("cluster", "myid"));
      long setsBefore = redis.server(4).info("cmdstat_set:calls=");
      try {
        assertThat(store.claim(lease, DATA).join().owner()).isEqualTo(lease.owner());
        assertThat(redis.server(4).info("cmdstat_set:calls=")).isEqualTo(setsBefore + 1);
      } finally {
        List.of(primary(), target).forEach(node -> node.cli("cluster", "setslot", slot, "stable"));
      }
    }
  }
}

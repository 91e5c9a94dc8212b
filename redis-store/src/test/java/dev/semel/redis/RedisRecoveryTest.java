package dev.semel.redis;

import static dev.semel.rig.Wait.until;
import static dev.semel.store.StoredRecord.State.COMPLETED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Logs;
import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Wait;
import dev.semel.store.Lease;
import dev.semel.store.Listing;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import io.lettuce.core.cluster.SlotHash;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What the contract cannot ask of lost runs and steps: room, crashes and moving slots. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RedisRecoveryTest {
  /** Without SCAN, so that only the journal finds lost runs. */
  private static final String RIGHTS = "+@all -scan";

  private static final Duration LONG = Duration.ofHours(2);
  private static final Duration SHORT = Duration.ofMillis(50);
  private static final byte[] DATA = {1, 2, 3};
  private static final Listing DUE = new Listing(Instant.ofEpochSecond(1), "queue", Duration.ZERO);

  @AutoClose static final RedisServer redis = RedisServer.start();

  private Store store;

  @AfterEach
  void reset() {
    store.close();
    redis.cli("config", "set", "maxmemory", "0");
    redis.cli("flushall");
  }

  @Test
  void claimsFromManyThreadsAreAllFoundWithoutTheScan() {
    openWith(RIGHTS);
    awaitLost(Wait.forAll(1000, 16, i -> claimed(SHORT)));
  }

  @Test
  void takeOverStaysInTheJournalThoughItsOwnersClaimHadLost() {
    openWith(RIGHTS);
    List<Lease> successors = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      Lease first = claimed(LONG);
      store.abandon(first, DATA, DUE).join();
      var second = new Lease(first.id(), first.owner() + 1, SHORT, LONG);
      assertThat(claim(second).join().owner()).isEqualTo(first.owner());
      assertThat(store.takeOver(second, first.owner(), DATA).join()).isTrue();
      successors.add(second);
    }
    awaitLost(successors);
  }

  @Test
  void finishedRunLeavesItsRecordAndNothingElse() {
    open(redis.url());
    Lease first = lease(LONG);
    store.claim(first, LONG, true, DATA).join();
    store.appendStep(first, 0, DATA).join();
    store.abandon(first, DATA, DUE).join();
    Lease second = Leases.forAnotherOwner(first);
    store.takeOver(second, first.owner(), DATA).join();
    store.complete(second, DATA).join();
    claim(first).join();

    until(() -> redis.cli("keys", "*"), key(first)::equals);
    assertThat(redis.cli("strlen", key(first))).isEqualTo(Integer.toString(10 + DATA.length));
  }

  @Test
  void everyKeyOfALostRunExpires() {
    open(redis.url());
    var brief = new Lease(lease(LONG).id(), 1, LONG, Duration.ofSeconds(10));
    store.claim(brief, LONG, true, DATA).join();
    store.appendStep(brief, 0, DATA).join();
    store.abandon(claimed(LONG), DATA, DUE).join();

    assertThat(redis.cli("keys", "*").lines())
        .hasSize(9)
        .allSatisfy(key -> assertThat(Long.parseLong(redis.cli("pttl", key))).as(key).isPositive());
  }

  @Test
  void runsThatACrashedNodeHasSettledLeaveTheList() {
    open(redis.url());
    List<Lease> runs = List.of(claimed(LONG), claimed(LONG));
    runs.forEach(run -> store.abandon(run, DATA, DUE).join());
    redis.cli("del", key(runs.get(0)));
    redis.cli("setrange", key(runs.get(1)), "1", "C");

    assertThat(store.lost("semel", 10).join()).isEmpty();
    assertThat(store.totals("semel").join().count()).isZero();
    assertThat(store.due("semel", Set.of("queue"), 10).join()).isEmpty();
  }

  /** A list of the wrong type fails the second write, as a crash after the first would. */
  @Test
  void listingThatWasCutShortIsFinishedByASweep() {
    openWith(RIGHTS);
    redis.cli("set", "semel:runs{all}.listed", "in the way");
    assertThat(store.abandon(claimed(LONG), DATA, DUE).join()).isTrue();
    assertThat(store.completeInDoubt(claimed(LONG), DATA, DUE).join()).isTrue();
    redis.cli("del", "semel:runs{all}.listed");

    until(() -> store.lost("semel", 10).join().isEmpty() && listed() == 2);
    assertThat(store.due("semel", Set.of("queue"), 10).join()).hasSize(2);
  }

  @Test
  void listAndJournalThatAFailoverHasLostAreRebuilt() {
    open(redis.url());
    store.abandon(claimed(LONG), DATA, DUE).join();
    store.completeInDoubt(claimed(LONG), DATA, DUE).join();
    Lease lost = claimed(SHORT);
    redis.cli("keys", "semel:runs*").lines().forEach(key -> redis.cli("del", key));

    awaitLost(List.of(lost));
    until(() -> listed() == 2);
  }

  @Test
  void fullServerReplaysAndListsAndKeepsTheStepsOfRunsThatHaveBegun() {
    open(redis.url());
    Lease finished = claimed(LONG);
    store.complete(finished, DATA).join();
    Lease running = claimed(LONG);
    Lease lost = claimed(SHORT);
    redis.cli("config", "set", "maxmemory", "1");

    assertThat(failureOf(claim(lease(LONG))).kind()).isEqualTo(StoreException.Kind.FULL);
    assertThat(claim(Leases.forAnotherOwner(finished)).join().state()).isEqualTo(COMPLETED);
    assertThat(store.appendStep(running, 0, DATA).join()).isTrue();
    assertThat(store.completeInDoubt(running, DATA, DUE).join()).isTrue();
    awaitLost(List.of(lost));
    assertThat(store.enlist(lost.id(), lost.owner(), DUE).join()).isTrue();
    assertThat(store.page("semel", null, 10).join()).hasSize(2);
    assertThat(store.takeOver(Leases.forAnotherOwner(lost), lost.owner(), DATA).join()).isTrue();
  }

  @Test
  void entriesGoToTheirRecordsShardAndAreFoundAfterTheirSlotHasMoved() {
    try (RedisGroup cluster = RedisGroup.cluster(false)) {
      List<RedisServer> shards = IntStream.range(0, 3).mapToObj(cluster::server).toList();
      shards.forEach(shard -> shard.cli("acl", "setuser", "default", "-scan"));
      open(cluster.url());
      List<Lease> runs = new ArrayList<>(Wait.forAll(60, 4, i -> claimed(SHORT)));
      for (RedisServer shard : shards) {
        assertThat(shard.cli("zcard", shard.cli("keys", "*.journal")))
            .isEqualTo(Long.toString(shard.cli("keys", "semel:{*").lines().count()));
      }

      String slot = Integer.toString(SlotHash.getSlot(shards.get(0).cli("keys", "*.journal")));
      String target = shards.get(1).cli("cluster", "myid");
      shards
          .get(1)
          .cli("cluster", "setslot", slot, "importing", shards.get(0).cli("cluster", "myid"));
      shards.get(0).cli("cluster", "setslot", slot, "migrating", target);
      runs.addAll(Wait.forAll(30, 4, i -> claimedOutside(slot)));
      String port = Integer.toString(shards.get(1).port());
      for (String key : shards.get(0).cli("cluster", "getkeysinslot", slot, "99").split("\n", -1)) {
        assertThat(shards.get(0).cli("migrate", "127.0.0.1", port, key, "0", "9000"))
            .isEqualTo("OK");
      }
      Stream.of(1, 0, 2)
          .forEach(i -> shards.get(i).cli("cluster", "setslot", slot, "node", target));
      runs.addAll(Wait.forAll(30, 4, i -> claimed(SHORT)));

      awaitLost(runs);
      store.close();
    }
  }

  @Test
  void shardThatIsDownHidesOnlyItsOwnRuns() {
    try (RedisGroup cluster = RedisGroup.cluster(false);
        var logs = new Logs()) {
      IntStream.range(0, 3)
          .forEach(
              i -> cluster.server(i).cli("config", "set", "cluster-require-full-coverage", "no"));
      open(cluster.url());
      int down = (shardOf(Layout.list("semel")) + 1) % 3;
      Predicate<Lease> isUp = run -> shardOf(Layout.key(run.id())) != down;
      List<Lease> lost = Wait.forAll(30, 4, i -> claimed(SHORT));
      List<Lease> due = Wait.forAll(30, 4, i -> claimed(LONG));
      due.forEach(run -> store.abandon(run, DATA, DUE).join());
      cluster.server(down).process().kill();

      awaitLost(lost.stream().filter(isUp).toList());
      assertThat(store.due("semel", Set.of("queue"), 100).join())
          .hasSize((int) due.stream().filter(isUp).count());
      assertThat(logs.text()).contains("cannot be searched for lost runs");
      store.close();
    }
  }

  private static int shardOf(byte[] key) {
    int slot = SlotHash.getSlot(key);
    return slot < 16384 / 3 ? 0 : slot < 2 * 16384 / 3 ? 1 : 2;
  }

  private void open(String url) {
    store = RedisStore.open(url);
  }

  private void openWith(String rights) {
    grant("reset on >word ~semel:* " + rights);
    redis.cli("config", "resetstat");
    open(redis.url().replace("//", "//app:word@"));
  }

  private static void grant(String rules) {
    assertThat(redis.cli(("acl setuser app " + rules).split(" ", -1))).isEqualTo("OK");
  }

  private static Lease lease(Duration duration) {
    return new Lease(new RecordId("semel", UUID.randomUUID().toString()), 1, duration, LONG);
  }

  private CompletableFuture<StoredRecord> claim(Lease lease) {
    return store.claim(lease, LONG, false, DATA);
  }

  private Lease claimed(Duration duration) {
    return won(lease(duration));
  }

  private Lease claimedOutside(String slot) {
    return won(
        Stream.generate(() -> lease(SHORT))
            .filter(lease -> SlotHash.getSlot(key(lease)) != Integer.parseInt(slot))
            .findFirst()
            .orElseThrow());
  }

  private Lease won(Lease lease) {
    assertThat(claim(lease).join().owner()).isEqualTo(lease.owner());
    return lease;
  }

  private long listed() {
    return store.totals("semel").join().count();
  }

  private void awaitLost(List<Lease> runs) {
    List<UnsettledRun> lost =
        until(() -> store.lost("semel", 2000).join(), all -> all.size() >= runs.size());
    assertThat(lost.stream().map(UnsettledRun::id))
        .containsExactlyInAnyOrderElementsOf(runs.stream().map(Lease::id).toList());
  }

  private static String key(Lease lease) {
    return new String(Layout.key(lease.id()), UTF_8);
  }

  private static StoreException failureOf(CompletableFuture<?> call) {
    return call.handle((answer, failure) -> (StoreException) Failures.unwrap(failure)).join();
  }
}

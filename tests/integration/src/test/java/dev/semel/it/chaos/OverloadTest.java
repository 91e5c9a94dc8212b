package dev.semel.it.chaos;

import static dev.semel.Decision.IN_PROGRESS;
import static dev.semel.Decision.REPLAY;
import static dev.semel.Decision.RESPONSE_NOT_STORED;
import static dev.semel.Decision.RUN;
import static dev.semel.Decision.STORE_UNAVAILABLE;
import static dev.semel.rig.Wait.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Decision;
import dev.semel.it.SqlStores;
import dev.semel.memory.MemoryStore;
import dev.semel.redis.RedisStore;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Relay;
import dev.semel.rig.SqlServer;
import dev.semel.rig.Wait;
import dev.semel.store.Store;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** More work than the store can take. The peer has a fast way to the same records. */
class OverloadTest {
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final Store memory = closing(MemoryStore.create());

  /** Batches may carry the whole burst over a wide link. Over a narrow one they cannot. */
  @ParameterizedTest
  @CsvSource({"POSTGRES,150,8,false", "MYSQL,40,2,true"})
  void burstOnDistantDatabase(SqlServer server, int millis, int connections, boolean narrow) {
    Database database = server.newDatabase();
    Relay relay = closing(new Relay(database.port()));
    HikariDataSource pool = closing(new HikariDataSource());
    pool.setJdbcUrl(database.through(relay.port()).url());
    pool.setMaximumPoolSize(connections);
    Payer node = node(closing(SqlStores.using(pool)));
    Payer peer = node(closing(SqlStores.open(database.url())));
    relay.delay(ofMillis(millis));
    if (narrow) {
      relay.narrow(300_000);
    }

    List<Decision> answers = burst(node, 400);

    assertThat(answers).contains(RUN).isSubsetOf(RUN, STORE_UNAVAILABLE);
    if (narrow) {
      assertThat(answers).contains(STORE_UNAVAILABLE);
    }
    expectHealed(node, peer, answers);
  }

  @Test
  void burstOnStoreThatServesEvenCallsThatTimedOut() {
    SlowStore store = closing(new SlowStore(memory, 2, ofMillis(40)));
    Payer node = node(store);

    List<Decision> answers = burst(node, 400);

    assertThat(answers).containsOnly(RUN, STORE_UNAVAILABLE);
    expectHealed(node, node(memory), answers);
    assertThat(store.calls("release")).as("a claim that was never sent needs none").isLessThan(40);
  }

  @Test
  void burstOnBusyStoreThatHasJustTurnedSlow() {
    SlowStore store = closing(new SlowStore(memory, 2, ofMillis(1)));
    Payer node = node(store);
    Wait.forAll(1500, 150, i -> node.pay(newKey()));
    store.pause = ofMillis(20);

    expectHealed(node, node(memory), burst(node, 400));
  }

  @Test
  void largeResponsesOnNarrowLink() {
    RedisServer redis = closing(RedisServer.start());
    Relay relay = closing(new Relay(redis.port()));
    Payer node = node(closing(RedisStore.open("redis://127.0.0.1:" + relay.port())));
    node.bytes = 1 << 20;
    relay.narrow(100_000_000);
    var allRun = new CyclicBarrier(80);

    List<Decision> answers =
        Wait.forAll(80, 80, i -> node.pay("key-" + i, () -> Io.get(allRun::await)));

    expectHealed(node, node(closing(RedisStore.open(redis.url()))), answers);

    assertThat(burst(node, 50)).contains(REPLAY).isSubsetOf(REPLAY, STORE_UNAVAILABLE);
    node.bytes = 100;
    expectServing(node);
  }

  @Test
  void responseThatNeverArrivesInTimeDoesNotKeepTheLinkBusy() {
    RedisServer redis = closing(RedisServer.start());
    Relay relay = closing(new Relay(redis.port()));
    Payer node =
        node(closing(RedisStore.open("redis://127.0.0.1:" + relay.port())), "store-timeout=400ms");
    Payer peer = node(closing(RedisStore.open(redis.url())));
    node.bytes = 1 << 20;
    relay.narrow(8_000_000);
    until(() -> node.pay("large") == RUN);
    node.bytes = 100;

    until(() -> IntStream.range(0, 200).allMatch(i -> node.pay(newKey()) == RUN));
    assertThat(peer.pay("large")).isIn(REPLAY, RESPONSE_NOT_STORED);
  }

  @Test
  void burstOnDistantStoreThatHasRoomIsServedWhole() {
    Payer node = node(closing(new SlowStore(memory, 400, ofMillis(200))));

    assertThat(burst(node, 400)).containsOnly(RUN);
  }

  /**
   * The first burst shows the node how slow the store is. The second would meet a narrow window.
   */
  @Test
  void storeThatTakesMostOfTheTimeoutStillGetsManyCallsAtOnce() {
    Payer node = node(closing(new SlowStore(memory, 400, ofMillis(1100))));

    assertThat(burst(node, 32)).containsOnly(RUN);
    assertThat(Wait.forAll(16, 16, i -> node.pay(newKey()))).containsOnly(RUN);
  }

  /** With {@code onlyWrites}, reads, renewals and releases do not show how busy the store is. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void lastingOverloadWastesFewCallsAndLetsNoLeaseLapse(boolean onlyWrites) {
    SlowStore store = closing(new SlowStore(memory, 4, ofMillis(20)));
    store.isSlow = (operation, id) -> !onlyWrites || isWrite(operation);
    Payer node = node(store, "store-timeout=1s", "lease=3s");
    Payer peer = node(memory);
    var finish = new CountDownLatch(1);
    var slow = inBackground(() -> node.pay("slow", () -> Wait.on(finish)));
    until(() -> node.runs.containsKey("slow"));

    try (var crowd = new Crowd(node, 300)) {
      until(
          () -> {
            assertThat(peer.pay("slow")).isEqualTo(IN_PROGRESS);
            return node.runs.size() > 400;
          });
      finish.countDown();
      slow.join();
    }

    long calls = onlyWrites ? store.calls("claim") + store.calls("complete") : store.calls();
    assertThat(2.0 * node.runs.size() / calls).as("useful share of %s", store).isGreaterThan(0.8);
    assertThat(node.runs.keySet()).allMatch(key -> settled(peer, key) == REPLAY);
  }

  /** As with a replica that confirms nothing. */
  @Test
  void writesThatHangHoldUpNeitherReplaysNorRenewalsNorReleases() {
    SlowStore store = closing(new SlowStore(memory, 1, ofMillis(0)));
    Payer node = node(store, "store-timeout=500ms", "lease=2s");
    Payer peer = node(memory);
    node.pay("finished");
    var finish = new CountDownLatch(1);
    var hang = new CountDownLatch(1);
    var slow = inBackground(() -> node.pay("slow", () -> Wait.on(finish)));
    var caught =
        inBackground(() -> Wait.forAll(30, 30, i -> node.pay("key-" + i, () -> Wait.on(hang))));
    until(() -> node.runs.size() == 32);
    store.isUnanswered = (operation, id) -> isWrite(operation);
    hang.countDown();

    try (var crowd = new Crowd(node, 20)) {
      until(
          () -> {
            assertThat(node.pay("finished")).isEqualTo(REPLAY);
            assertThat(peer.pay("slow")).isEqualTo(IN_PROGRESS);
            return store.calls("renew") > 5 && store.calls("release") > 6;
          });
    }

    assertThat(node.runs).hasSize(32);
    store.isUnanswered = (operation, id) -> false;
    finish.countDown();
    CompletableFuture.allOf(slow, caught).join();
    expectServing(node);
  }

  @Test
  void shardThatHangsDoesNotStopTheOthers() {
    SlowStore store = closing(new SlowStore(memory, 8, ofMillis(1)));
    Payer node = node(store, "store-timeout=500ms");
    store.isUnanswered = (operation, id) -> id.hashCode() % 3 == 0;

    try (var crowd = new Crowd(node, 100)) {
      until(() -> store.calls("release") > 300);

      assertThat(IntStream.range(0, 150).mapToObj(i -> "key-" + i))
          .filteredOn(key -> !store.isUnanswered.test("claim", Payer.id(key)))
          .allMatch(key -> node.pay(key) == RUN);
    }
  }

  private static boolean isWrite(String operation) {
    return operation.equals("claim") || operation.equals("complete");
  }

  private static List<Decision> burst(Payer node, int keys) {
    var start = new CyclicBarrier(keys);
    return Wait.forAll(
        keys,
        keys,
        i -> {
          Io.get(start::await);
          return node.pay("key-" + i);
        });
  }

  /** Every refused key can run, and every finished one replays. */
  private static void expectHealed(Payer node, Payer peer, List<Decision> answers) {
    expectServing(node);
    for (int i = 0; i < answers.size(); i++) {
      assertThat(settled(peer, "key-" + i)).isEqualTo(answers.get(i) == RUN ? REPLAY : RUN);
    }
  }

  /** The bound that the manual states for the return of service. */
  private static void expectServing(Payer node) {
    until(ofSeconds(10), () -> node.pay(newKey()), RUN::equals);
  }

  private static Decision settled(Payer node, String key) {
    Decision first = node.pay(key);
    return first != IN_PROGRESS ? first : until(() -> node.pay(key), next -> next != IN_PROGRESS);
  }

  private static String newKey() {
    return UUID.randomUUID().toString();
  }

  private static <T> CompletableFuture<T> inBackground(Supplier<T> task) {
    return CompletableFuture.supplyAsync(task, runnable -> new Thread(runnable).start());
  }

  private Payer node(Store store, String... settings) {
    return closing(new Payer(store, settings));
  }

  private <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  /** Clients that send one new key after another, and back off a little when they are refused. */
  private static final class Crowd implements AutoCloseable {
    private final AtomicBoolean open = new AtomicBoolean(true);
    private final CompletableFuture<?> done;

    Crowd(Payer node, int clients) {
      done = inBackground(() -> Wait.forAll(clients, clients, client -> keepPaying(node)));
    }

    private boolean keepPaying(Payer node) {
      while (open.get()) {
        if (node.pay(newKey()) != RUN) {
          LockSupport.parkNanos(ofMillis(50).toNanos());
        }
      }
      return true;
    }

    @Override
    public void close() {
      open.set(false);
      done.join();
    }
  }
}

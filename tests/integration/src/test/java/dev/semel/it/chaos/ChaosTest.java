package dev.semel.it.chaos;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Decision;
import dev.semel.it.SqlStores;
import dev.semel.redis.RedisStore;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import dev.semel.rig.SqlServer;
import dev.semel.store.Lease;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * {@code scripts/stress} runs the first four tests with 100,000 requests, and each in both
 * weathers.
 */
class ChaosTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int REQUESTS = Integer.getInteger("requests", 2500);

  @AutoClose final RedisServer redis = RedisServer.start();

  @ParameterizedTest
  @EnumSource
  void promiseHoldsOnRedis(Weather weather) {
    expectPromise("Redis", weather, redis.port(), ChaosTest::redisOn);
  }

  @ParameterizedTest
  @MethodSource("beyondRedis")
  void promiseHoldsOnPostgres(Weather weather) {
    expectPromise(SqlServer.POSTGRES.newDatabase(), weather);
  }

  @ParameterizedTest
  @MethodSource("beyondRedis")
  void promiseHoldsOnMySql(Weather weather) {
    expectPromise(SqlServer.MYSQL.newDatabase(), weather);
  }

  /** A request over HTTP costs far more, so there are fewer. */
  @ParameterizedTest
  @MethodSource("beyondRedis")
  void promiseHoldsOnWebFlux(Weather weather) {
    try (var chaos =
        new Chaos(SEED, weather, redis.port(), ChaosTest::redisOn, WebFluxFront::new)) {
      expectPromise("WebFlux and Redis", weather, chaos, Math.max(1250, REQUESTS / 4));
    }
  }

  /** Load tries the node more than its store, and OverloadTest has it on each database. */
  static List<Weather> beyondRedis() {
    return Boolean.getBoolean("full") ? List.of(Weather.values()) : List.of(Weather.BREAKS);
  }

  private static void expectPromise(Database database, Weather weather) {
    expectPromise(
        database.product(),
        weather,
        database.port(),
        port -> SqlStores.open(database.through(port).url()));
  }

  private static void expectPromise(
      String name, Weather weather, int serverPort, IntFunction<Store> storeOnPort) {
    try (var chaos = new Chaos(SEED, weather, serverPort, storeOnPort)) {
      expectPromise(
          name, weather, chaos, weather == Weather.LOAD ? Math.max(2500, REQUESTS / 2) : REQUESTS);
    }
  }

  private static void expectPromise(String name, Weather weather, Chaos chaos, int requests) {
    assertThat(chaos.run(requests)).isEmpty();
    System.out.println(
        "chaos on "
            + name
            + ", "
            + weather
            + ": "
            + chaos.history.keys().size()
            + " keys, "
            + chaos.decisions);
    assertThat(chaos.decisions)
        .containsKeys(
            Decision.RUN,
            Decision.REPLAY,
            Decision.IN_PROGRESS,
            Decision.OUTCOME_UNKNOWN,
            Decision.STORE_UNAVAILABLE);
  }

  @Test
  void checkerCatchesStoreThatDoesNotCheckTheOwner() {
    expectSecondRun(
        "release",
        (store, lease, found) ->
            store
                .release(new Lease(lease.id(), found.owner(), lease.duration(), lease.retention()))
                .thenCompose(released -> store.forget(lease.id(), found.owner())));
  }

  @Test
  void checkerCatchesStoreThatFreesLapsedKeys() {
    expectSecondRun(
        "claim",
        (store, lease, found) ->
            found.state() == StoredRecord.State.LAPSED
                ? store.forget(lease.id(), found.owner())
                : completedFuture(true));
  }

  @Test
  void checkerCatchesStoreThatRefusesClaimsWhichItMade() {
    var claims = new AtomicInteger();
    var refusal = new StoreException(StoreException.Kind.REFUSED, "not applied");
    IntFunction<Store> liar =
        port -> {
          Store store = redisOn(port);
          return preceded(
              store,
              "claim",
              arguments ->
                  claims.incrementAndGet() % 20 != 0
                      ? completedFuture(true)
                      : store
                          .claim((Lease) arguments[0], (byte[]) arguments[3])
                          .thenCompose(made -> failedFuture(refusal)));
        };
    try (var chaos = new Chaos(SEED, Weather.LOAD, redis.port(), liar)) {
      assertThat(chaos.run(2000)).anyMatch(violation -> violation.contains("never ran"));
    }
  }

  /** What a broken store does to an existing record before it serves a call. */
  private interface Flaw {
    CompletableFuture<Boolean> apply(Store store, Lease lease, StoredRecord found);
  }

  /** The flaw shows only in some interleavings, which no seed fixes. So it gets several runs. */
  private void expectSecondRun(String operation, Flaw flaw) {
    IntFunction<Store> store = port -> flawed(redisOn(port), operation, flaw);
    assertThat(LongStream.range(SEED, SEED + 5).anyMatch(seed -> findsSecondRun(seed, store)))
        .as("the checker finds a key that ran twice")
        .isTrue();
  }

  private boolean findsSecondRun(long seed, IntFunction<Store> store) {
    try (var chaos = new Chaos(seed, Weather.BREAKS, redis.port(), store)) {
      return chaos.run(3000).stream().anyMatch(violation -> violation.endsWith("ran 2 times"));
    }
  }

  private static Store flawed(Store store, String operation, Flaw flaw) {
    return preceded(
        store,
        operation,
        arguments ->
            store
                .find(((Lease) arguments[0]).id())
                .thenCompose(
                    found ->
                        found
                            .map(record -> flaw.apply(store, (Lease) arguments[0], record))
                            .orElse(completedFuture(true))));
  }

  /** A store that takes another step before each call of one kind. */
  private static Store preceded(
      Store store, String operation, Function<Object[], CompletableFuture<?>> step) {
    return (Store)
        Proxy.newProxyInstance(
            Store.class.getClassLoader(),
            new Class<?>[] {Store.class},
            (proxy, method, arguments) ->
                method.getName().equals(operation)
                    ? step.apply(arguments)
                        .thenCompose(
                            done ->
                                (CompletableFuture<?>)
                                    Io.get(() -> method.invoke(store, arguments)))
                    : method.invoke(store, arguments));
  }

  private static Store redisOn(int port) {
    return RedisStore.open("redis://127.0.0.1:" + port);
  }
}

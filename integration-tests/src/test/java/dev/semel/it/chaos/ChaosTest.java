package dev.semel.it.chaos;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Decision;
import dev.semel.postgres.PostgresStore;
import dev.semel.redis.RedisStore;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.RedisServer;
import dev.semel.store.Lease;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** {@code scripts/stress} runs the first two tests with 100,000 requests. */
class ChaosTest {
  private static final long SEED = Long.getLong("seed", 1);

  @AutoClose final RedisServer redis = RedisServer.start();

  @Test
  void promiseHoldsOnRedis() {
    expectPromise("Redis", redis.port(), ChaosTest::redisOn);
  }

  @Test
  void promiseHoldsOnPostgres() {
    Database database = PostgresServer.shared().newDatabase();
    expectPromise(
        "PostgreSQL", database.port(), port -> PostgresStore.open(database.through(port).url()));
  }

  private static void expectPromise(String name, int serverPort, IntFunction<Store> storeOnPort) {
    try (var chaos = new Chaos(SEED, serverPort, storeOnPort)) {
      assertThat(chaos.run(Integer.getInteger("requests", 5000))).isEmpty();
      System.out.println(
          "chaos on " + name + ": " + chaos.history.keys().size() + " keys, " + chaos.decisions);
      assertThat(chaos.decisions)
          .containsKeys(
              Decision.RUN,
              Decision.REPLAY,
              Decision.IN_PROGRESS,
              Decision.OUTCOME_UNKNOWN,
              Decision.STORE_UNAVAILABLE);
    }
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

  /** What a broken store does to an existing record before it serves a call. */
  private interface Flaw {
    CompletableFuture<Boolean> apply(Store store, Lease lease, StoredRecord found);
  }

  private void expectSecondRun(String operation, Flaw flaw) {
    try (var chaos =
        new Chaos(SEED, redis.port(), port -> flawed(redisOn(port), operation, flaw))) {
      assertThat(chaos.run(3000)).anyMatch(violation -> violation.endsWith("ran 2 times"));
    }
  }

  private static Store flawed(Store store, String operation, Flaw flaw) {
    return (Store)
        Proxy.newProxyInstance(
            Store.class.getClassLoader(),
            new Class<?>[] {Store.class},
            (proxy, method, arguments) -> {
              if (!method.getName().equals(operation)) {
                return method.invoke(store, arguments);
              }
              var lease = (Lease) arguments[0];
              return store
                  .find(lease.id())
                  .thenCompose(
                      found ->
                          found
                              .map(record -> flaw.apply(store, lease, record))
                              .orElse(completedFuture(true)))
                  .thenCompose(
                      done -> (CompletableFuture<?>) Io.get(() -> method.invoke(store, arguments)));
            });
  }

  private static Store redisOn(int port) {
    return RedisStore.open("redis://127.0.0.1:" + port);
  }
}

package dev.semel.redis;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Listener;
import dev.semel.Semel;
import dev.semel.rig.Logs;
import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import dev.semel.store.Lease;
import dev.semel.store.LostRecords;
import dev.semel.store.Store;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that comes back without its records is reported, and one that has them is not. */
class RestartTest {

  @Test
  void lossIsLoggedAndHeardOnce() {
    List<LostRecords> heard = new CopyOnWriteArrayList<>();
    var listener =
        new Listener() {
          @Override
          public void recordsLost(LostRecords span) {
            heard.add(span);
          }
        };
    try (var logs = new Logs();
        RedisServer redis = RedisServer.start();
        Store store = RedisStore.open(redis.url());
        Semel semel =
            Semel.builder().store(store).listener(listener).set("sweep-interval", "50ms").build()) {
      semel.operation("pay", String.class).run("key", attempt -> "paid");
      Instant written = Instant.now();

      redis.restart();
      until(() -> !heard.isEmpty());

      assertThat(written).isBetween(heard.get(0).from(), heard.get(0).to());
      assertThat(logs.text()).containsPattern("ERROR.* to " + heard.get(0).to() + " .*appendonly");
      assertThat(losses(store)).isEmpty();
    }
  }

  @Test
  void spanBeginsAtTheLastSnapshot() {
    try (RedisServer redis = RedisServer.start();
        Store store = RedisStore.open(redis.url())) {
      write(store);
      Instant beforeLastKept = Instant.now().truncatedTo(ChronoUnit.MILLIS);
      write(store);
      redis.cli("save");
      Instant saved = Instant.now();
      write(store);

      redis.restart();

      assertThat(until(() -> losses(store), Optional::isPresent).get().from())
          .isBetween(beforeLastKept, saved);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"appendonly yes", "appendonly no"})
  void serverThatHasKeptAllIsNotReported(String config) {
    try (RedisServer redis = RedisServer.start(config, "appendfsync always");
        Store store = RedisStore.open(redis.url())) {
      write(store);
      Lease forgotten = write(store);
      store.forget(forgotten.id(), forgotten.owner()).join();
      redis.cli("save");

      redis.restart();
      until(() -> store.check("semel").handle((fine, failure) -> failure == null).join());

      assertThat(store.losses("semel").join()).isEmpty();
    }
  }

  @Test
  void oneShardOfAClusterIsReported() {
    try (RedisGroup cluster = RedisGroup.cluster(false);
        Store store = RedisStore.open(cluster.url())) {
      for (int i = 0; i < 60; i++) {
        write(store);
      }
      Instant written = Instant.now();

      cluster.server(1).restart();

      LostRecords span = until(() -> losses(store), Optional::isPresent).get();
      assertThat(written).isBetween(span.from(), span.to());
    }
  }

  private static Lease write(Store store) {
    Lease lease = Leases.ofRun();
    store.claim(lease, new byte[1]).join();
    store.complete(lease, new byte[1]).join();
    return lease;
  }

  /** The check is what opens a new connection, as a sweep's other calls do. */
  private static Optional<LostRecords> losses(Store store) {
    return store
        .check("semel")
        .thenCompose(fine -> store.losses("semel"))
        .exceptionally(down -> Optional.empty())
        .join();
  }
}

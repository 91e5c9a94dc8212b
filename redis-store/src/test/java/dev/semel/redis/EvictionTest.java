package dev.semel.redis;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import dev.semel.store.Store;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A server that may evict records is not used, unless the user accepts that. */
class EvictionTest {
  private final AtomicInteger runs = new AtomicInteger();

  @Test
  void aLimitWithAnEvictingPolicyStopsStartUp() {
    try (RedisServer redis = RedisServer.start("maxmemory-policy volatile-lru")) {
      expectRuns(redis.url());
      redis.cli("config", "set", "maxmemory", "64mb");

      assertThatThrownBy(() -> open(redis.url()).close())
          .hasMessageContainingAll("maxmemory-policy volatile-lru", "noeviction", "eviction=allow");
      expectRuns(redis.url() + "?eviction=allow");
    }
  }

  @Test
  void serverThatTurnsToEvictingGetsNoNewKeysAndStillReplays() {
    try (RedisServer redis = RedisServer.start("maxmemory 64mb");
        Store store = RedisStore.open(redis.url());
        Semel semel = Semel.builder().store(store).build()) {
      var operation = semel.operation("pay", Integer.class);
      operation.run("finished", attempt -> runs.incrementAndGet());

      redis.cli("config", "set", "maxmemory-policy", "allkeys-lru");
      until(() -> store.check("semel").handle((fine, failure) -> failure != null).join());

      assertThat(operation.run("new", attempt -> runs.incrementAndGet()))
          .isInstanceOf(Outcome.StoreUnavailable.class);
      assertThat(operation.run("finished", attempt -> runs.incrementAndGet()))
          .isEqualTo(new Outcome.Done<>(1, true));
      redis.cli("config", "set", "maxmemory-policy", "noeviction");
      until(
          () -> operation.run("new", attempt -> runs.incrementAndGet()),
          new Outcome.Done<>(2, false)::equals);
    }
  }

  /** Two of the primaries, and a replica. */
  @Test
  void theOneNodeOfAClusterThatMayEvictIsNamed() {
    try (RedisGroup cluster = RedisGroup.cluster(true)) {
      for (int index : new int[] {1, 2, 4}) {
        RedisServer node = cluster.server(index);
        node.cli("config", "set", "maxmemory", "64mb");
        node.cli("config", "set", "maxmemory-policy", "allkeys-lru");

        assertThatThrownBy(() -> open(cluster.url()).close())
            .hasMessageContainingAll("The node 127.0.0.1:" + node.port(), "maxmemory-policy");
        node.cli("config", "set", "maxmemory-policy", "noeviction");
      }
    }
  }

  private static Semel open(String url) {
    return Semel.builder().store(url).build();
  }

  private static void expectRuns(String url) {
    try (Semel semel = open(url)) {
      assertThat(
              semel.operation("pay", String.class).run(UUID.randomUUID().toString(), any -> "ran"))
          .isEqualTo(new Outcome.Done<>("ran", false));
    }
  }
}

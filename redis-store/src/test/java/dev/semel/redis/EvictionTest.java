package dev.semel.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Logs;
import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Wait;
import dev.semel.store.Store;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EvictionTest {
  @AutoClose static final RedisGroup cluster = RedisGroup.cluster(true);

  /** Each of the three primaries, and a replica. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 4})
  void theOneNodeOfAClusterThatMayEvictIsNamed(int index) {
    RedisServer node = cluster.server(index);
    int port = index == 0 ? cluster.proxy().port() : node.port();
    node.cli("config", "set", "maxmemory-policy", "allkeys-lru");
    try (var logs = new Logs();
        Store store = RedisStore.open(cluster.url())) {
      Wait.until(() -> logs.text().contains("maxmemory-policy allkeys-lru"));

      assertThat(logs.text().lines().filter(line -> line.contains("evict")))
          .singleElement()
          .asString()
          .contains("The node 127.0.0.1:" + port);
    } finally {
      node.cli("config", "set", "maxmemory-policy", "noeviction");
    }
  }
}

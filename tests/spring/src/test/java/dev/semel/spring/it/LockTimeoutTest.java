package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.concurrency.Locks;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Relay;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class LockTimeoutTest {
  @Test
  void locksWaitForTheStoreAsLongAsStoreTimeoutSays() {
    try (RedisServer redis = RedisServer.start();
        var relay = new Relay(redis.port());
        App app =
            App.plain(
                List.of(),
                "semel.store=redis://127.0.0.1:" + relay.port(),
                "semel.store-timeout=60s")) {
      Locks locks = app.bean(Locks.class);
      // Longer than the default of two seconds.
      relay.delay(Duration.ofMillis(2500));

      assertThat(
              locks
                  .named("a")
                  .call(
                      () -> {
                        relay.mend();
                        return "ran";
                      }))
          .isEqualTo("ran");
    }
  }
}

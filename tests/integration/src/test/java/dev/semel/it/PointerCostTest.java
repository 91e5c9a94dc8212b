package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The pointer of a caller who is not verified travels with the claim. */
class PointerCostTest extends RedisTest {
  @Test
  void redisGetsBothBeforeItHasAnsweredEither() {
    Site site = near("sweep-interval=1h", "store-timeout=50s");
    site.post().settle();
    long before = redis.records();
    relay.delay(Duration.ofSeconds(40));

    var unanswered = site.post().start();

    until(() -> redis.records() == before + 2);
    assertThat(unanswered).isNotDone();
    relay.mend();
    relay.dropConnections();
  }
}

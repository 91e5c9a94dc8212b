package dev.semel.it;

import static dev.semel.rig.Wait.until;

import dev.semel.rig.RedisServer;
import dev.semel.rig.Relay;
import dev.semel.servlet.IdempotencyFilterBuilder;
import java.time.Duration;
import java.util.stream.Stream;

/**
 * A Redis of the test's own. The near node reaches it through a relay, and the far one directly.
 */
abstract class RedisTest extends SiteTest {
  final RedisServer redis =
      closing(
          RedisServer.start("key-load-delay 1000", "loading-process-events-interval-bytes 1024"));
  final Relay relay = closing(new Relay(redis.port()));

  IdempotencyFilterBuilder through(int port, String... settings) {
    IdempotencyFilterBuilder builder =
        Site.settings("store=redis://127.0.0.1:" + port, "store-timeout=1s");
    Stream.of(settings)
        .map(setting -> setting.split("=", 2))
        .forEach(pair -> builder.set(pair[0], pair[1]));
    return builder;
  }

  Site near(String... settings) {
    return site(Container.JETTY, through(relay.port(), settings));
  }

  Site far(String... settings) {
    return site(Container.JETTY, through(redis.port(), settings));
  }

  /** The bound that the manual states for the return of service. */
  static void expectServiceBack(Site site) {
    until(Duration.ofSeconds(10), () -> site.post().send().outcome(), "201"::equals);
  }

  /** Returns once Redis has let that much time pass. */
  void letPass(Duration time) {
    redis.cli("set", "clock", "", "px", Long.toString(time.toMillis()));
    until(() -> redis.cli("exists", "clock").equals("0"));
  }
}

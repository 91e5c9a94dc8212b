package dev.semel.quarkus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.resttests.KillContract;
import dev.semel.resttests.Launcher;
import dev.semel.rig.Child;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import org.junit.jupiter.api.Test;

/** Needs the packaged application. It also starts it with what only a start-up can show. */
class QuarkusKillCheck extends KillContract {
  @Override
  protected Launcher launcher() {
    return QuarkusIT.LAUNCHER;
  }

  @Test
  void pageIsClosedUntilItsUsersAreNamed() {
    try (var redis = RedisServer.start();
        var app = launcher().start(redis.url(), "operators.roles=")) {
      assertThat(app.asOperator("/semel").send().text()).contains("closed until");
    }
  }

  @Test
  void stopsForWhatCannotWork() {
    assertStops("Ticker.ticks", "paths=/**");
    assertStops("Did you mean 'retention'", "retension=1d");
    assertStops("@Blocking", "routes.pay.paths=/on/uni", "routes.pay.unknown-outcome=resume");
  }

  private void assertStops(String message, String... settings) {
    try (var redis = RedisServer.start();
        Child process = launcher().launch(Io.freePort(), redis.url(), settings)) {
      assertThat(process.exitCode()).isOne();
      assertThat(process.output()).contains(message);
    }
  }
}

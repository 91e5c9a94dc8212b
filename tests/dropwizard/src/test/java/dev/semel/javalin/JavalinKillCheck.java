package dev.semel.javalin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.resttests.Application;
import dev.semel.resttests.Launcher;
import dev.semel.rig.Child;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Wait;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A Javalin node is killed with requests in flight, and their retries reach another. */
class JavalinKillCheck {
  @Test
  void noRequestInFlightRunsAgain() {
    Launcher launcher =
        (port, store, settings) -> Child.main(JavalinShop.class, String.valueOf(port), store);
    try (var redis = RedisServer.start();
        var doomed = launcher.start(redis.url());
        var survivor = launcher.start(redis.url())) {
      List<String> ids = Stream.generate(Application::heldId).limit(12).toList();
      var cut = ids.stream().map(id -> doomed.post("/on/json", id).start()).toList();
      ids.forEach(id -> Wait.until(() -> doomed.runs(id) == 1));
      doomed.process().kill();
      assertThat(cut).allMatch(answer -> answer.join().status() == 0);
      for (String id : ids) {
        assertThat(survivor.post("/on/json", id).settle().outcome()).endsWith("outcome-unknown");
        assertThat(survivor.runs(id)).isZero();
      }
    }
  }
}

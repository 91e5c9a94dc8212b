package dev.semel.resttests;

import static dev.semel.resttests.Application.heldId;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Wait;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A node is killed with requests in flight, and their retries reach another. */
public abstract class KillContract {
  protected abstract Launcher launcher();

  @Test
  void noRequestInFlightRunsAgain() {
    try (var redis = RedisServer.start();
        var doomed = launcher().start(redis.url(), "lease=2s");
        var survivor = launcher().start(redis.url(), "lease=2s")) {
      Map<String, String> paths = new HashMap<>();
      for (int i = 0; i < 4; i++) {
        Stream.of("/on/json", "/on/suspended", "/on/stage", "/annotated/steps")
            .forEach(path -> paths.put(heldId(), path));
      }
      var cut = paths.keySet().stream().map(id -> doomed.post(paths.get(id), id).start()).toList();
      paths.keySet().forEach(id -> Wait.until(() -> doomed.runs(id) == 1));
      doomed.process().kill();
      assertThat(cut).allMatch(answer -> answer.join().status() == 0);

      paths.forEach(
          (id, path) -> {
            survivor.open(id);
            Answer retry = survivor.post(path, id).settle();
            if (path.endsWith("steps")) {
              assertThat(retry.text()).isEqualTo("charge 1");
              assertThat(survivor.runs(id + "-charge")).isZero();
            } else {
              assertThat(retry.outcome()).endsWith("outcome-unknown");
              assertThat(survivor.runs(id)).isZero();
            }
          });
      Wait.until(() -> survivor.inDoubt() == 12);
    }
  }
}

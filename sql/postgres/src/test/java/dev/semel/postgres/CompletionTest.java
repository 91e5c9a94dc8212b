package dev.semel.postgres;

import static dev.semel.postgres.Runs.DATA;
import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import dev.semel.store.Lease;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class CompletionTest {
  @Test
  void listingAndStepsAreDeletedWithTheCompletionOfARunningRecord() {
    Database database = PostgresServer.shared().newDatabase();
    try (var runs = new Runs(database.url())) {
      Lease brief = runs.claim(Runs.lease(Duration.ofMillis(200)), false);
      until(() -> runs.store.enlist(brief.id(), brief.owner(), Runs.DUE).join());
      var woken = new Lease(brief.id(), brief.owner(), Runs.LONG, Runs.LONG);
      assertThat(runs.store.renew(woken).join()).isTrue();

      Lease abandoned = runs.listedWithAStep();
      Lease successor = Runs.rival(abandoned);
      runs.store.claim(successor, DATA).join();
      assertThat(runs.store.takeOver(successor, abandoned.owner(), DATA).join()).isTrue();

      Lease first = runs.claim(Runs.lease(Runs.LONG), true);
      assertThat(runs.store.appendStep(first, 0, DATA).join()).isTrue();

      for (Lease run : List.of(woken, successor, first)) {
        assertThat(runs.store.complete(run, DATA).join()).isTrue();
      }
      assertThat(database.count("semel_unsettled") + database.count("semel_step")).isZero();
    }
  }
}

package dev.semel.postgres;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import dev.semel.store.Lease;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PurgeTest {
  private final Database database = PostgresServer.shared().newDatabase();
  @AutoClose private final Runs runs = new Runs(database.url());

  @Test
  void takesAnExpiredRunWithItsListingAndStepsAndKeepsOneWhoseLossIsNotReported() {
    Lease stays = runs.listedWithAStep();
    Lease lost = runs.lose();
    Lease listed = runs.listedWithAStep();
    database.execute(
        "update semel_record set lease_ends_at = now() - interval '2s', expires_at = now() where"
            + " reference = '"
            + lost.id().reference()
            + "'");
    var brief = new Lease(listed.id(), listed.owner(), Runs.LONG, Duration.ofMillis(1));
    runs.store.abandon(brief, Runs.DATA, Runs.DUE).join();

    until(() -> database.count("semel_unsettled") == 1);
    until(() -> database.count("semel_record") == 2);
    assertThat(database.column("select reference from semel_step"))
        .containsExactly(stays.id().reference());
    assertThat(runs.lost()).containsExactly(lost.id());
  }
}

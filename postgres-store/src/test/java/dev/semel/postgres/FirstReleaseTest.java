package dev.semel.postgres;

import static dev.semel.postgres.Runs.DATA;
import static dev.semel.postgres.Runs.DUE;
import static dev.semel.postgres.Runs.LONG;
import static dev.semel.postgres.Runs.NAMESPACE;
import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.recovery.RunIndex.Listing;
import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import dev.semel.store.Lease;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * A node of the first release changes records, and knows nothing of listings and steps. These
 * statements do to a row what its own do.
 */
class FirstReleaseTest {
  private static final String DELETE = "delete from semel_record";
  private static final String COMPLETE = "update semel_record set state = 'completed'";
  private static final String REPLACE =
      "update semel_record set state = 'running', owner = 7, lease_ends_at = now(), expires_at ="
          + " now() + interval '1 day'";

  private final Database database = PostgresServer.shared().newDatabase();
  @AutoClose private final Runs runs = new Runs(database.url());

  @Test
  void runThatItCompletesForgetsOrPurgesLeavesTheListWithItsSteps() {
    Lease stays = runs.listedWithAStep();
    for (String change : new String[] {COMPLETE, DELETE}) {
      Lease run = runs.listedWithAStep();
      change(change, run);

      assertThat(runs.listed()).containsExactly(stays.id());
      assertThat(runs.index.due(NAMESPACE, Set.of("queue"), 9).join()).hasSize(1);
      assertThat(runs.index.steps().read(run.id()).join()).isEmpty();
      assertThat(runs.lost()).isEmpty();
      assertThat(runs.total()).isEqualTo(1);
    }
    until(() -> database.count("semel_step") == 1);
    assertThat(runs.index.steps().read(stays.id()).join()).hasSize(1);
  }

  @Test
  void keyThatItFreesStartsWithoutTheOldStepsAndListing() {
    Lease old = runs.listedWithAStep();
    change(DELETE, old);

    Lease run = runs.claim(Runs.rival(old), true);
    assertThat(runs.index.steps().read(run.id()).join()).isEmpty();
    assertThat(runs.listed()).isEmpty();
  }

  @Test
  void runThatItClaimsOverAListedOneIsLostAndListedAsItsOwn() {
    Lease old = runs.listedWithAStep();
    change(REPLACE, old);
    assertThat(runs.listed()).isEmpty();

    var listing = new Listing(null, null, Duration.ZERO);
    assertThat(runs.index.enlist(old.id(), 7, listing).join()).isTrue();
    assertThat(runs.lost()).isEmpty();
    assertThat(runs.index.page(NAMESPACE, null, 9).join())
        .singleElement()
        .satisfies(run -> assertThat(run.startedAt()).isAfter(DUE.startedAt()));
  }

  @Test
  void listLongerThanOneStretchIsTidiedToItsEnd() {
    runs.finish();
    database.execute(
        "insert into semel_unsettled select 'runs', n::text, n, 'lapsed', n, now() + interval '1"
            + " day', null, now() from generate_series(1, 2500) n");
    until(() -> runs.lost().isEmpty() && runs.total() == 0);
  }

  @Test
  void purgeTakesExpiredListingsAndKeepsARunWhoseLossIsNotReported() {
    Lease lost = runs.lose();
    Lease listed = runs.listedWithAStep();
    Lease brief = new Lease(listed.id(), listed.owner(), LONG, Duration.ofMillis(1));
    change(
        "update semel_record set lease_ends_at = now() - interval '2s', expires_at = now()", lost);
    runs.store.abandon(brief, DATA).join();

    until(() -> database.count("semel_unsettled") + database.count("semel_step") == 0);
    assertThat(runs.lost()).containsExactly(lost.id());
  }

  private void change(String statement, Lease run) {
    database.execute(statement + " where reference = '" + run.id().reference() + "'");
  }
}

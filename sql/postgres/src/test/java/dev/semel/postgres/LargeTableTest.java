package dev.semel.postgres;

import static dev.semel.postgres.Runs.DUE;
import static dev.semel.postgres.Runs.NAMESPACE;
import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import dev.semel.store.Lease;
import dev.semel.store.ListPosition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Counts the rows that the server reads among many finished and many listed runs. {@code
 * scripts/stress} does it with a million of each, and prints the times.
 */
class LargeTableTest {
  private static final int ROWS = Integer.getInteger("rows", 40_000);

  private static final String LISTED_ROWS =
      """
      with listed as (
        insert into semel_record
        select 'runs', md5('listed' || n) || '12345678901', 'abandoned', n, '-infinity',
          now() + interval '30 days', 'x' from generate_series(1, %d) n returning *)
      insert into semel_unsettled
      select namespace, reference, owner, 'lapsed', 2000 + owner, expires_at, 'bodies',
        now() + interval '1 day' from listed\
      """;

  private static final String ROWS_READ =
      """
      select (select sum(seq_tup_read) from pg_stat_user_tables)
        + (select sum(idx_tup_read) from pg_stat_user_indexes)\
      """;

  private final Database database = PostgresServer.shared().newDatabase();
  private final List<String> times = new ArrayList<>();

  /** A table that was made by hand may lack the script's collation. */
  @ParameterizedTest
  @ValueSource(strings = {"C", "default"})
  void lostRunIsFoundAndListedWithoutReadingTheOthers(String collation) {
    database.execute(Runs.V1.replace("\"C\"", '"' + collation + '"'));
    database.execute(Runs.V2);
    database.execute(Runs.finishedRows(ROWS));
    // The planner is left to believe that the new tables are empty.
    database.execute("alter table semel_unsettled set (autovacuum_enabled = false)");
    database.execute("vacuum analyze");
    database.execute(LISTED_ROWS.formatted(ROWS));
    long before = rowsRead();

    try (var runs = new Runs(database.url())) {
      for (int round = 0; round < 3; round++) {
        times.clear();
        loseListAndSettle(runs);
      }
    }

    assertThat(rowsRead() - before).isLessThan(5000);
    try (var runs = new Runs(database.url())) {
      runs.finish();
      assertThat(timed("totals", runs::total)).isEqualTo(ROWS);
    }
    System.out.printf(
        "rows: %,d finished and as many listed: %s%n", ROWS, String.join(", ", times));
  }

  private void loseListAndSettle(Runs runs) {
    Lease run = runs.lose();
    assertThat(timed("lost", runs::lost)).containsExactly(run.id());
    assertThat(call("enlist", () -> runs.store.enlist(run.id(), run.owner(), DUE))).isTrue();
    assertThat(call("due", () -> runs.store.due(NAMESPACE, Set.of("queue", "bodies"), 9)))
        .hasSize(1);
    var middle = new ListPosition(Instant.ofEpochMilli(ROWS / 2), "");
    assertThat(call("page", () -> runs.store.page(NAMESPACE, middle, 100))).hasSize(100);
    Lease successor = Runs.rival(run);
    assertThat(call("take-over", () -> runs.store.takeOver(successor, run.owner(), Runs.DATA)))
        .isTrue();
    assertThat(call("complete", () -> runs.store.complete(successor, Runs.DATA))).isTrue();
    Lease listed = runs.listedWithAStep();
    assertThat(runs.store.forget(listed.id(), listed.owner()).join()).isTrue();
  }

  /** A session reports what it has read when it ends. */
  private long rowsRead() {
    until(
        () ->
            database.count(
                    "pg_stat_activity where datname = current_database() and pid <>"
                        + " pg_backend_pid()")
                == 0);
    return database.number(ROWS_READ);
  }

  private <T> T call(String name, Supplier<CompletableFuture<T>> call) {
    return timed(name, () -> call.get().join());
  }

  private <T> T timed(String name, Supplier<T> call) {
    long start = System.nanoTime();
    T result = call.get();
    times.add("%s %.1f ms".formatted(name, (System.nanoTime() - start) / 1e6));
    return result;
  }
}

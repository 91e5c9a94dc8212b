package dev.semel.postgres;

import static dev.semel.postgres.Runs.DATA;
import static dev.semel.postgres.Runs.DUE;
import static dev.semel.postgres.Runs.LONG;
import static dev.semel.postgres.Runs.NAMESPACE;
import static dev.semel.postgres.Runs.V1;
import static dev.semel.postgres.Runs.V2;
import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.internal.recovery.RunIndex.Listing;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.PgBouncer;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Wait;
import dev.semel.store.Lease;
import dev.semel.store.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Test;

/** The second migration, on the first release's table. */
class MigrationTest {
  /** Too many for the index to be built while writes wait. */
  private static final int FILLED = 30_000;

  private static final String INDEXES =
      "select indexdef from pg_indexes where tablename like 'semel%' order by 1";
  private static final String BUILDS =
      "pg_stat_progress_create_index where datname = current_database()";

  private final PostgresServer server = PostgresServer.shared();

  @Test
  void nodesThatStartAtOnceMigrateAFilledTableAndRewriteNoRow() {
    Database database = server.newDatabase(V1, Runs.finishedRows(FILLED));
    String rows = "select sum(pg_column_size(r)) || ' ' || max(xmin::text) from semel_record r";
    List<String> before = database.column(rows);
    var start = new CyclicBarrier(6);

    try (var pooler = new PgBouncer(database, "transaction", 10)) {
      Wait.forAll(
          6,
          6,
          node -> {
            Io.get(start::await);
            try (var runs = new Runs((node % 2 == 0 ? database : pooler.database()).url())) {
              return assertThat(runs.awaitLost()).hasSize(0);
            }
          });
    }

    until(
        () -> database.count("semel_record where reference = 'index' and expires_at > now()") == 0);
    assertThat(database.column(rows + " where namespace = 'runs'")).isEqualTo(before);
    assertThat(database.count("pg_index where not indisvalid")).isZero();
    assertThat(database.column(INDEXES)).isEqualTo(server.newDatabase(V1, V2, V2).column(INDEXES));
  }

  @Test
  void claimsAndStepsGoOnWhileTheBuildWaitsForALongTransaction() throws SQLException {
    Database database = server.newDatabase(V1);
    try (Connection writer = openWriter(database);
        var runs = new Runs(database.url())) {
      Lease lost = runs.lose();
      until(() -> database.count(BUILDS) == 1);

      runs.finish();
      assertThat(List.of(runs.listedWithAStep().id())).isEqualTo(runs.listed());
      expectFails(runs.index.lost(NAMESPACE, 1), StoreException.Kind.REFUSED, "being built");

      writer.commit();
      assertThat(runs.awaitLost()).containsExactly(lost.id());
    }
  }

  @Test
  void scriptLetsClaimsPassWhileItWaitsForALongTransaction() throws SQLException {
    Database database = server.newDatabase(V1, Runs.finishedRows(FILLED));
    try (Connection writer = openWriter(database);
        var runs = new Runs(database.url() + "&createSchema=false")) {
      var script =
          CompletableFuture.runAsync(() -> database.execute(V2), task -> new Thread(task).start());
      until(() -> database.count("pg_locks where mode = 'ShareLock' and not granted") > 0);

      Lease lost = runs.lose();
      assertThat(script).isNotDone();
      writer.commit();
      script.join();
      assertThat(runs.lost()).containsExactly(lost.id());
    }
  }

  @Test
  void buildThatWasCutOffIsMadeAgain() throws SQLException {
    Database database = server.newDatabase(V1);
    try (Connection writer = openWriter(database);
        var runs = new Runs(database.url())) {
      runs.finish();
      until(() -> database.count(BUILDS + " and phase like 'waiting%'") == 1);
      database.execute("select pg_cancel_backend(pid) from " + BUILDS);
      until(() -> database.count("semel_record where reference = 'index'") == 0);
      writer.commit();
    }
    assertThatThrownBy(() -> database.execute(V2)).hasStackTraceContaining("is not valid");

    try (var runs = new Runs(database.url())) {
      assertThat(List.of(runs.lose().id())).isEqualTo(runs.awaitLost());
    }
    assertThat(database.count("pg_index where not indisvalid")).isZero();
  }

  @Test
  void filledPartitionsInAnotherSchemaAreMigrated() {
    Database database =
        server.newDatabase(
            "create schema \"Kept\"",
            "set search_path = \"Kept\"; create table semel_record (namespace text, reference text,"
                + " state text, owner bigint, lease_ends_at timestamptz, expires_at timestamptz,"
                + " data bytea, primary key (namespace, reference)) partition by hash (reference);"
                + " create table a partition of semel_record for values with (modulus 2, remainder"
                + " 0); create table b partition of semel_record for values with (modulus 2,"
                + " remainder 1); "
                + Runs.finishedRows(FILLED));

    try (var runs = new Runs(database.url() + "&currentSchema=public,%22Kept%22")) {
      assertThat(List.of(runs.lose().id())).isEqualTo(runs.awaitLost());
      assertThat(List.of(runs.listedWithAStep().id())).isEqualTo(runs.listed());
    }
    assertThat(database.count("pg_indexes where indexdef like '%lease_ends_at%'")).isEqualTo(3);
    assertThat(database.count("pg_tables where schemaname = 'public'")).isZero();
  }

  @Test
  void firstSchemaServesAsBeforeUntilSomebodyRunsTheScript() throws Exception {
    Database database = server.newDatabase(V1);
    String url = database.url() + "&createSchema=false";
    try (var runs = new Runs(url)) {
      expectServesWithoutAList(url, runs, "V2__semel_recovery.sql");
      assertThat(database.count("pg_tables where tablename like 'semel%'")).isEqualTo(1);

      database.execute(V2);
      assertThat(List.of(runs.listedWithAStep().id())).isEqualTo(runs.listed());
      assertThat(List.of(runs.lose().id())).isEqualTo(runs.lost());
    }
  }

  @Test
  void firstGrantsServeAsBeforeAndTheMissingOnesAreNamed() throws Exception {
    Database database = server.newDatabase(V1);
    String user = "limited_" + database.name();
    database.execute("create user " + user + " password 's3cret'");
    database.execute("grant select, insert, update, delete on semel_record to " + user);
    String url = database.url().replace("user=postgres", "user=" + user) + "&password=s3cret";
    String grant = "grant select, insert, update, delete on semel_unsettled, semel_step to " + user;

    try (var runs = new Runs(url)) {
      expectServesWithoutAList(url, runs, "As the owner of semel_record, run");
      database.execute(V2);
      expectServesWithoutAList(url, runs, "Run: " + grant);

      database.execute(grant);
      assertThat(List.of(runs.listedWithAStep().id())).isEqualTo(runs.listed());

      database.execute("revoke delete on semel_step from " + user);
      expectServesWithoutAList(url, runs, "Run: " + grant);
    }
  }

  private static void expectServesWithoutAList(String url, Runs runs, String cure)
      throws Exception {
    Lease finished = runs.finish();
    assertThat(runs.store.forget(finished.id(), finished.owner()).join()).isTrue();
    Lease abandoned = runs.claim(Runs.lease(LONG), false);
    assertThat(runs.index.abandon(abandoned, DATA, DUE).join()).isTrue();
    Lease successor = Runs.rival(abandoned);
    assertThat(runs.store.takeOver(successor, abandoned.owner(), DATA).join()).isTrue();
    runs.store.release(successor).join();

    Lease inDoubt = runs.claim(Runs.rival(abandoned), false);
    var briefly = new Listing(null, "bodies", Duration.ofMillis(50));
    runs.index.completeInDoubt(inDoubt, DATA, briefly).join();
    until(() -> runs.store.find(inDoubt.id()).join().isEmpty());

    try (var app = new Deployment(Deployment.Source.URL, url)) {
      app.expectServes(app.leased, 2);
      app.expectServes(app.transactional, 2);
    }
    for (CompletableFuture<?> call :
        List.of(
            runs.index.claim(inDoubt, LONG, true, DATA),
            runs.index.lost(NAMESPACE, 1),
            runs.index.page(NAMESPACE, null, 1),
            runs.index.due(NAMESPACE, Set.of("queue"), 1),
            runs.index.totals(NAMESPACE),
            runs.index.steps().read(inDoubt.id()))) {
      expectFails(call, StoreException.Kind.MISCONFIGURED, cure);
    }
  }

  private static void expectFails(
      CompletableFuture<?> call, StoreException.Kind kind, String words) {
    assertThatThrownBy(call::join)
        .cause()
        .hasMessageContaining(words)
        .isInstanceOfSatisfying(
            StoreException.class, failure -> assertThat(failure.kind()).isEqualTo(kind));
  }

  /** A transaction that has written to the table, and stays open. */
  private static Connection openWriter(Database database) throws SQLException {
    Connection writer = database.connect();
    writer.setAutoCommit(false);
    try (Statement statement = writer.createStatement()) {
      statement.execute("delete from semel_record where namespace = 'none'");
    }
    return writer;
  }
}

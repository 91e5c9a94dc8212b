package dev.semel.postgres;

import static dev.semel.postgres.Runs.V1;
import static dev.semel.postgres.Runs.V2;
import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.semel.Semel;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.PgBouncer;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Test;

/** The second migration, on a table of format 1. */
class MigrationTest {
  private static final int FILLED = 3000;

  private static final String INDEXES =
      "select indexdef from pg_indexes where tablename like 'semel%' order by 1";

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
              return assertThat(runs.lost()).hasSize(0);
            }
          });
    }

    assertThat(database.column(rows + " where namespace = 'runs'")).isEqualTo(before);
    assertThat(database.count("pg_index where not indisvalid")).isZero();
    assertThat(database.column(INDEXES))
        .isEqualTo(server.newDatabase(V1, V2, V1, V2).column(INDEXES));
  }

  @Test
  void scriptLetsWritesPassWhileItWaitsForALongTransaction() throws SQLException {
    Database database = server.newDatabase(V1);
    try (Connection writer = openWriter(database)) {
      var script =
          CompletableFuture.runAsync(() -> database.execute(V2), task -> new Thread(task).start());
      until(() -> database.count("pg_locks where mode = 'ShareLock' and not granted") > 0);
      database.execute(Runs.finishedRows(1));
      assertThat(script).isNotDone();

      writer.commit();
      script.join();
    }
    expectServes(database.url() + "&createSchema=false");
  }

  @Test
  void largeTableStopsStartUpUntilTheStatementThatItPrintsHasRun() {
    Database database = server.newDatabase(V1, Runs.finishedRows(110_000));

    String message = refusal(database.url());
    assertThat(database.count("pg_tables where tablename like 'semel%'")).isOne();
    database.execute(message.substring(message.indexOf("create index concurrently")));

    expectServes(database.url());
    assertThat(database.column(INDEXES)).isEqualTo(server.newDatabase(V1, V2).column(INDEXES));
  }

  @Test
  void indexWhoseBuildWasCutOffStopsStartUp() {
    Database database = server.newDatabase(V1, V2);
    database.execute(
        "update pg_index set indisvalid = false where indexrelid ="
            + " 'semel_record_unfinished'::regclass");

    assertThat(refusal(database.url()))
        .contains("is not valid", "drop index semel_record_unfinished");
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
      assertThat(List.of(runs.lose().id())).isEqualTo(runs.lost());
      assertThat(List.of(runs.listedWithAStep().id())).isEqualTo(runs.listed());
    }
    assertThat(database.count("pg_indexes where indexdef like '%lease_ends_at%'")).isEqualTo(3);
    assertThat(database.count("pg_tables where schemaname = 'public'")).isZero();
  }

  @Test
  void firstSchemaStopsStartUpUntilSomebodyRunsTheScript() {
    Database database = server.newDatabase(V1);
    String url = database.url() + "&createSchema=false";

    assertThat(refusal(url)).contains("R__semel_2_recovery.sql");
    assertThat(database.count("pg_tables where tablename like 'semel%'")).isOne();
    database.execute(V2);
    expectServes(url);
  }

  @Test
  void missingGrantsStopStartUpAndAreNamed() {
    Database database = server.newDatabase(V1);
    String user = "limited_" + database.name();
    database.execute("create user " + user + " password 's3cret'");
    database.execute("grant select, insert, update, delete on semel_record to " + user);
    String url = database.url().replace("user=postgres", "user=" + user) + "&password=s3cret";

    assertThat(refusal(url)).contains("As the owner of semel_record, run");
    database.execute(V2);
    String message = refusal(url);
    database.execute(message.substring(message.indexOf("grant ")));
    expectServes(url);
  }

  private static String refusal(String url) {
    return catchThrowableOfType(
            IllegalArgumentException.class, () -> Semel.builder().store(url).build().close())
        .getMessage();
  }

  private static void expectServes(String url) {
    try (var runs = new Runs(url)) {
      assertThat(List.of(runs.listedWithAStep().id())).isEqualTo(runs.listed());
      assertThat(List.of(runs.lose().id())).isEqualTo(runs.lost());
    }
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

package dev.semel.postgres;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Wait;
import dev.semel.store.Lease;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a server's settings, its locks and a handler's session must not change. */
class ServerSettingsTest {
  @Test
  void claimOutlastsACrashWithSynchronousCommitOff() {
    try (var server = new PostgresServer("synchronous_commit=off", "wal_writer_delay=10s")) {
      Database database = server.newDatabase();
      try (var runs = new Runs(database.url())) {
        runs.finish();
        database.execute("checkpoint");
        runs.claim(Runs.lease(Runs.LONG), true);
        Wait.forAll(20, 4, i -> runs.claim(Runs.lease(Runs.LONG), false));
        server.crash();
      }
      server.start();

      assertThat(database.count("semel_record where state = 'running'")).isEqualTo(21);
    }
  }

  @Test
  void lockedTableLeavesNoBackendWaitingForAClientThatHasGone() throws SQLException {
    Database database = PostgresServer.shared().newDatabase();
    try (Semel semel = Semel.builder().store(database.url()).set("store-timeout", "200ms").build();
        Connection vacuum = database.connect();
        Statement sql = vacuum.createStatement()) {
      Operation<Integer> leased = semel.operation("test", Integer.class);
      Operation<Integer> transactional = leased.with("transactional", "true");
      vacuum.setAutoCommit(false);
      sql.execute("lock table semel_record");

      assertThat(
              Wait.forAll(
                  16, 16, i -> (i < 8 ? leased : transactional).run("key" + i, attempt -> 1)))
          .allMatch(Outcome.StoreUnavailable.class::isInstance);
      until(
          () ->
              database.count(
                      "pg_stat_activity where datname = current_database() and wait_event_type ="
                          + " 'Lock'")
                  == 0);

      vacuum.rollback();
      until(() -> transactional.run("after", attempt -> 1), Outcome.Done.class::isInstance);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"read-committed", "serializable"})
  void handlerHasItsOwnLockTimeoutAndMayPickASchema(String isolation) throws SQLException {
    Database database =
        PostgresServer.shared()
            .newDatabase("create schema tenant; set search_path = tenant;" + Runs.V1);
    database.execute("alter database " + database.name() + " set lock_timeout = '77s'");
    Operation.Work<String, SQLException> work =
        attempt -> {
          try (Statement sql = attempt.connection().createStatement();
              ResultSet row =
                  sql.executeQuery(
                      "select current_setting('lock_timeout'), set_config('search_path', 'tenant',"
                          + " true)")) {
            return row.next() ? row.getString(1) : "";
          }
        };
    try (Semel semel = Semel.builder().store(database.url()).build()) {
      Operation<String> test =
          semel
              .operation("test", String.class)
              .with("transactional", "true")
              .with("isolation", isolation);

      assertThat(List.of(test.run("key", work), test.run("key", work)))
          .containsExactly(new Outcome.Done<>("77s", false), new Outcome.Done<>("77s", true));
    }
  }

  /** The server's own race is too rare for a test, so a trigger cancels the first try. */
  @Test
  void lockTimeoutThatIsReportedAsACancelIsTriedAgain() {
    Database database = PostgresServer.shared().newDatabase();
    try (var runs = new Runs(database.url())) {
      Lease run = runs.claim(Runs.lease(Runs.LONG), false);
      database.execute(
          """
          create sequence tries;
          create function cancel_first() returns trigger language plpgsql as $$ begin
            if nextval('tries') = 1 then
              perform pg_cancel_backend(pg_backend_pid()), pg_sleep(3);
            end if;
            return new;
          end $$;
          create trigger cancel before update on semel_record for each row execute function cancel_first()
          """);

      assertThat(runs.store.renew(run).join()).isTrue();
      assertThat(database.number("select last_value from tries")).isEqualTo(2);
    }
  }
}

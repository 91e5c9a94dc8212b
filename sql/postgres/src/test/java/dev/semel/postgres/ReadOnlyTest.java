package dev.semel.postgres;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.postgres.Deployment.Source;
import dev.semel.rig.Database;
import dev.semel.rig.Logs;
import dev.semel.rig.PostgresServer;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadOnlyTest {
  @ParameterizedTest
  @CsvSource({"URL,read committed", "HIKARI,serializable", "OTHER_POOL,repeatable read"})
  void databaseThatTurnsReadOnlyReplaysRefusesBeforeAnyWorkAndComesBack(
      Source source, String isolation) throws Exception {
    Database database = PostgresServer.shared().newDatabase();
    alter(database, "default_transaction_isolation = '" + isolation + "'");
    try (var app = new Deployment(source, database.url())) {
      List<Operation<String>> both = List.of(app.leased, app.transactional);
      both.forEach(operation -> app.run(operation, "finished"));

      alter(database, "default_transaction_read_only = on");
      administration(database)
          .execute(
              "select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = '"
                  + database.name()
                  + "'");
      both.forEach(operation -> expectOnlyReplays(app, operation));
      assertThat(app.runs).hasValue(2);

      alter(database, "default_transaction_read_only = off");
      both.forEach(operation -> expectBack(app, operation));
    }
  }

  @Test
  void standbyThatIsListedFirstIsPassedOverUntilItIsPromoted() throws Exception {
    try (var primary = new PostgresServer()) {
      Database database = primary.newDatabase();
      try (PostgresServer standby = primary.newStandby();
          var fromUrl = new Deployment(Source.URL, listedFirst(standby, database));
          var onPool = new Deployment(Source.HIKARI, listedFirst(standby, database));
          var logs = new Logs()) {
        fromUrl.expectServes(fromUrl.leased, 5);
        fromUrl.expectServes(fromUrl.transactional, 5);
        onPool.expectServes(onPool.leased, 5);
        fromUrl.run(fromUrl.leased, "finished");
        Database copy = database.through(standby.port());
        until(() -> copy.count("pg_tables where tablename = 'semel_record'") == 1);
        until(() -> copy.count("semel_record where state = 'completed'") == 16);

        assertThat(onPool.run(onPool.transactional, "new"))
            .as("the application's own pool leads to the standby")
            .isInstanceOf(Outcome.StoreUnavailable.class);
        assertThat(logs.text()).contains("targetServerType=primary");

        primary.crash();
        expectOnlyReplays(fromUrl, fromUrl.leased);
        standby.promote();
        for (Deployment app : List.of(fromUrl, onPool)) {
          expectBack(app, app.leased);
          expectBack(app, app.transactional);
        }
      }
    }
  }

  private static void expectOnlyReplays(Deployment app, Operation<String> operation) {
    until(() -> app.run(operation, "finished"), new Outcome.Done<>("finished", true)::equals);
    for (int i = 0; i < 10; i++) {
      assertThat(app.run(operation, "new")).isInstanceOf(Outcome.StoreUnavailable.class);
    }
  }

  /** The bound that the manual states for the return of service. */
  private static void expectBack(Deployment app, Operation<String> operation) {
    int before = app.runs.get();
    until(
        Duration.ofSeconds(10),
        () -> app.run(operation, UUID.randomUUID().toString()),
        Outcome.Done.class::isInstance);
    assertThat(app.runs).hasValue(before + 1);
  }

  private static String listedFirst(PostgresServer standby, Database database) {
    return database.url().replace("//", "//127.0.0.1:" + standby.port() + ",");
  }

  private static void alter(Database database, String setting) {
    administration(database).execute("alter database " + database.name() + " set " + setting);
  }

  private static Database administration(Database database) {
    return new Database(database.port(), "postgres");
  }
}

package dev.semel.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.ResumableOperation;
import dev.semel.Semel;
import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import java.sql.Statement;
import org.junit.jupiter.api.Test;

class RoutedStepTest {
  @Test
  void stepOnATenantsOwnTablesCommitsNothingAndNamesTheCause() {
    Database database =
        PostgresServer.shared()
            .newDatabase(
                "create schema tenant; set search_path = tenant; create table ledger (n int);"
                    + Runs.V1
                    + Runs.V2);
    try (Semel semel = Semel.builder().store(database.url()).build()) {
      ResumableOperation<String, Boolean> operation =
          semel.resumable(
              "routed",
              String.class,
              Boolean.class,
              (tenant, attempt) ->
                  attempt
                      .steps()
                      .inTransaction(
                          "open",
                          Boolean.class,
                          connection -> {
                            try (Statement statement = connection.createStatement()) {
                              return statement.execute(
                                  "set local search_path = tenant; insert into ledger values (1)");
                            }
                          }));

      assertThatThrownBy(() -> operation.run("key", "tenant"))
          .hasMessageContaining("open")
          .hasStackTraceContaining("another database or schema");
    }
    assertThat(database.count("tenant.ledger")).isZero();
  }
}

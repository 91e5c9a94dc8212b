package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Attempt;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import dev.semel.spring.NotRunException;
import dev.semel.spring.RunOnce;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** A listener that takes many messages in one transaction, some of them twice. */
class BatchTest {
  static class Listener {
    @Autowired JdbcTemplate jdbc;
    @Autowired App.Runs runs;

    @RunOnce(name = "leased", key = "#id", payload = "#cents")
    @Transactional
    public String leased(String id, int cents) {
      return enter();
    }

    private String enter() {
      jdbc.update("insert into entry values (?)", runs.next());
      return UUID.randomUUID().toString();
    }

    @RunOnce(name = "transactional", key = "#id", payload = "#cents", transactional = true)
    @Transactional
    public String transactional(String id, int cents) {
      return enter();
    }
  }

  private static final Database database = PostgresServer.shared().newDatabase(Warehouse.SCHEMA);

  @AutoClose
  private static final App app =
      App.plain(
          List.of(Warehouse.class, Listener.class),
          "features=jpa",
          "spring.datasource.url=" + database.url(),
          "semel.store=datasource");

  private final Warehouse.Stock stock = app.bean(Warehouse.Stock.class);
  private final Operation<String> note = app.bean(Semel.class).operation("note", String.class);
  private final String batch = UUID.randomUUID().toString();

  @BeforeEach
  void empty() {
    database.execute("truncate entry");
    app.bean(App.Runs.class).count.set(0);
  }

  private String deliver(boolean transactional, String id, int cents) {
    Listener listener = app.bean(Listener.class);
    return transactional
        ? listener.transactional(batch + id, cents)
        : listener.leased(batch + id, cents);
  }

  private static <T> T inTransaction(Supplier<T> work) {
    return app.bean(TransactionTemplate.class).execute(status -> work.get());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void duplicateInTheBatchGetsTheFirstResult(boolean transactional) {
    Supplier<List<String>> all =
        () -> Stream.of("m1", "m2", "m3", "m1").map(id -> deliver(transactional, id, 5)).toList();

    List<String> results = inTransaction(all);

    assertThat(results.get(3)).isEqualTo(results.get(0));
    assertThat(inTransaction(all)).isEqualTo(results);
    assertThat(app.runs()).isEqualTo(3);
    assertThat(database.count("entry")).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anotherPayloadInTheBatchIsRefusedAndTheRestCommits(boolean transactional) {
    stock.run(
        () -> {
          deliver(transactional, "m1", 5);
          assertThatThrownBy(() -> deliver(transactional, "m1", 6))
              .isInstanceOf(NotRunException.class)
              .hasMessageContaining("another payload");
        });

    assertThat(database.count("entry")).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void transactionThatMayCommitAloneDoesNotGetTheResult(boolean transactional) {
    stock.run(
        () -> {
          deliver(transactional, "m1", 5);
          stock.runApart(
              () ->
                  assertThatThrownBy(() -> deliver(transactional, "m1", 5))
                      .hasMessageContaining("another call is running"));
        });

    assertThat(app.runs()).isEqualTo(1);
  }

  @Test
  void transactionalOperationHasItsOwnIsolation() {
    Operation<String> strict = note.with("isolation", "serializable").with("lease", "1m");
    Operation.Work<String, RuntimeException> level =
        attempt ->
            app.bean(JdbcTemplate.class).queryForObject("show transaction_isolation", String.class);

    assertThatThrownBy(() -> strict.run(batch, level)).hasMessageContaining("no effect unless");
    assertThat(strict.with("transactional", "true").run(batch, level))
        .isEqualTo(new Outcome.Done<>("serializable", false));
  }

  @Test
  void runThatWasRolledBackToSavepointIsNotDone() {
    var dataSource = app.bean(JdbcTemplate.class).getDataSource();
    new TransactionTemplate(new DataSourceTransactionManager(dataSource))
        .executeWithoutResult(
            status -> {
              Object savepoint = status.createSavepoint();
              note.run(batch, attempt -> "first");
              status.rollbackToSavepoint(savepoint);

              assertThat(note.run(batch, attempt -> "second")).isInstanceOf(Outcome.Unknown.class);
            });
  }

  @Test
  void runThatReleasedItsKeyLetsTheDuplicateRun() {
    Operation.Work<String, RuntimeException> declined =
        (Attempt attempt) -> {
          attempt.release();
          return "declined";
        };
    stock.run(
        () -> {
          note.run(batch, declined);

          assertThat(note.run(batch, attempt -> "paid"))
              .isEqualTo(new Outcome.Done<>("paid", false));
        });
  }
}

package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Wait;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.web.server.ResponseStatusException;

class TransactionalTest {
  private static final Database database = PostgresServer.shared().newDatabase(Warehouse.SCHEMA);

  @AutoClose
  static final App app =
      Warehouse.start(
          database,
          "semel.paths=/**",
          "semel.store=datasource",
          "semel.transactional=true",
          "spring.datasource.hikari.maximum-pool-size=2");

  private final Warehouse.Stock stock = app.bean(Warehouse.Stock.class);

  @BeforeEach
  void restock() {
    database.execute("truncate entry; update item set stock = 2000");
  }

  private Callable<Object> writesAnd(Runnable more) {
    return () -> {
      stock.take(1);
      app.bean(JdbcTemplate.class)
          .update("insert into entry values (?)", UUID.randomUUID().toString());
      more.run();
      return null;
    };
  }

  private void expectUndone(String outcome, Runnable ending) {
    restock();
    Http request = app.post("/work");
    Warehouse.Api.work = writesAnd(ending);

    assertThat(request.send().outcome()).isEqualTo(outcome);
    assertThat(List.of(database.count("entry"), database.number("select stock from item")))
        .containsExactly(0L, 2000L);
    Warehouse.Api.work = writesAnd(() -> {});
    assertThat(app.twice(request).status()).isEqualTo(200);
  }

  @Test
  void jpaAndJdbcTemplateCommitWithTheRecord() {
    Warehouse.Api.work = writesAnd(() -> assertThat(database.count("entry")).isZero());

    assertThat(app.twice(app.post("/work")).status()).isEqualTo(200);
    assertThat(
            database.count(
                "semel_record r, entry e, item i where r.xmin = e.xmin and r.xmin = i.xmin"))
        .isEqualTo(1);
  }

  @Test
  void failuresUndoEverythingAndFreeTheKey() {
    Runnable declines =
        () ->
            stock.run(
                () -> {
                  throw new IllegalArgumentException();
                });

    expectUndone(
        "500",
        () -> {
          throw new IllegalStateException();
        });
    expectUndone("402", declines);
    expectUndone(
        "402",
        () -> {
          throw new IllegalArgumentException();
        });
    expectUndone(
        "409",
        () -> {
          throw new ResponseStatusException(HttpStatus.CONFLICT);
        });
    expectUndone(
        "500 rolled-back",
        () -> assertThatThrownBy(declines::run).isInstanceOf(IllegalArgumentException.class));
    expectUndone(
        "500 rolled-back",
        () ->
            assertThatThrownBy(() -> app.bean(JdbcTemplate.class).execute("select 1 / 0"))
                .isInstanceOf(DataAccessException.class));
  }

  @Test
  void failedCommitIsNeverSeenAsSuccess() {
    expectUndone("500", () -> stock.take(5000));
    expectUndone("500 rolled-back", () -> List.of("twice", "twice").forEach(stock::note));
  }

  @Test
  void conflictAtTheCommitGets409() {
    Warehouse.Api.work =
        () -> {
          stock.note("undone");
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                  stock.attached().stock = 7;
                  database.execute("update item set version = version + 1");
                }
              });
          return null;
        };

    assertThat(app.post("/work").send().outcome()).isEqualTo("409 conflict");
    assertThat(database.count("entry")).isZero();
  }

  @Test
  void lostConnectionGets503() {
    expectUndone(
        "503 store-unavailable",
        () ->
            database.execute(
                "select pg_terminate_backend(pid, 5000) from pg_stat_activity where state = 'idle"
                    + " in transaction' and datname = current_database()"));
  }

  @Test
  void callbackThatFailsAfterTheCommitChangesNothing() {
    Warehouse.Api.work =
        writesAnd(
            () ->
                TransactionSynchronizationManager.registerSynchronization(
                    new TransactionSynchronization() {
                      @Override
                      public void afterCommit() {
                        throw new IllegalStateException();
                      }
                    }));

    assertThat(app.twice(app.post("/work")).status()).isEqualTo(200);
  }

  @Test
  void asyncHandlerIsRolledBackWithTheCause() {
    assertThat(app.post("/later").send().text()).contains("rolled-back", "async");
    assertThat(database.count("entry")).isZero();
  }

  @Test
  void poolOfTwoServesFiftyCallersUnderLock() {
    Warehouse.Api.work =
        () -> {
          stock.takeLocked(1, () -> {});
          return null;
        };

    assertThat(
            Wait.forAll(200, 50, i -> app.post("/work").key("caller-" + i / 2).settle().status()))
        .containsOnly(200);
    assertThat(database.number("select stock from item")).isEqualTo(1900);
  }

  @Test
  void methodJoinsItsCallersTransactionAndGoesWithIt() {
    assertThatThrownBy(
            () ->
                stock.run(
                    () -> {
                      stock.book("joined", () -> {});
                      throw new IllegalStateException();
                    }))
        .isInstanceOf(IllegalStateException.class);

    List<Instant> first = stock.book("joined", () -> {});
    stock.run(
        () -> {
          assertThat(stock.book("joined", () -> {})).isEqualTo(first);
          stock.note("after a replay");
        });

    assertThat(database.column("select note from entry order by 1"))
        .containsExactly("after a replay", "joined");
  }

  @Test
  void storeApartFromTheApplicationsTransactionsStopsStartUp() {
    assertThatThrownBy(
            () ->
                Warehouse.start(
                        database,
                        "semel.paths=/**",
                        "semel.store=" + database.url(),
                        "semel.transactional=true")
                    .close())
        .hasStackTraceContaining("Set semel.store=datasource");
  }
}

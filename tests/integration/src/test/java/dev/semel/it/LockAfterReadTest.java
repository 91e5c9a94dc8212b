package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Attempt;
import dev.semel.CommitException;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.concurrency.Locks;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.SqlServer;
import dev.semel.store.Store;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A transactional run at REPEATABLE READ, whose snapshot may be older than a lock that it takes.
 */
@ParameterizedClass
@MethodSource("dev.semel.rig.SqlServer#chosen")
class LockAfterReadTest {
  private final Database database;
  @AutoClose private final Store store;
  @AutoClose private final Semel semel;
  private final Operation<Integer> sell;

  LockAfterReadTest(SqlServer server) {
    database = server.newDatabase("create table seat (n int)");
    store = SqlStores.open(database.url());
    semel = Semel.builder().store(store).build();
    Operation<Integer> plain = semel.operation("sell", Integer.class).with("transactional", "true");
    sell = server == SqlServer.MYSQL ? plain : plain.with("isolation", "repeatable-read");
  }

  @Test
  void runThatMissedTheLastHoldersWriteIsRolledBack() throws SQLException {
    try (Locks locks = Locks.on(store).build()) {
      expectSecondSaleToConflict(locks);
      assertThat(sell.run("alone", attempt -> readAndSell(locks, attempt, () -> {})))
          .as("with no other holder since its read")
          .isEqualTo(new Outcome.Done<>(2, false));
    }
  }

  @Test
  void soIsOneWhoseLockIsKeptElsewhere() throws SQLException {
    try (Store elsewhere = SqlStores.open(database.server().newDatabase().url());
        Locks locks = Locks.on(elsewhere).build()) {
      expectSecondSaleToConflict(locks);
      if (database.server() == SqlServer.MYSQL) {
        Outcome<Integer> lockedFirst =
            sell.run(
                "two locks",
                attempt ->
                    locks.named("hall").inTransaction(attempt, c -> sellNext(locks, attempt)));
        assertThat(lockedFirst).isEqualTo(new Outcome.Done<>(2, false));
      }
    }
  }

  private void expectSecondSaleToConflict(Locks locks) throws SQLException {
    Operation<Integer> fresh = sell.with("isolation", "read-committed");
    Runnable rival =
        () ->
            CompletableFuture.runAsync(
                    () -> Io.get(() -> fresh.run("rival", attempt -> sellNext(locks, attempt))))
                .join();

    assertThatThrownBy(() -> sell.run("key", attempt -> readAndSell(locks, attempt, rival)))
        .hasFieldOrPropertyWithValue("kind", CommitException.Kind.CONFLICT);
    assertThat(fresh.run("key", attempt -> readAndSell(locks, attempt, () -> {})))
        .isEqualTo(new Outcome.Done<>(1, false));
    assertThat(database.column("select n from seat order by n")).containsExactly("0", "1");
  }

  private static int readAndSell(Locks locks, Attempt attempt, Runnable between)
      throws SQLException {
    var unused = sold(attempt.connection());
    between.run();
    return sellNext(locks, attempt);
  }

  private static int sellNext(Locks locks, Attempt attempt) throws SQLException {
    return locks
        .named("seats")
        .inTransaction(
            attempt,
            connection -> {
              int next = sold(connection);
              try (Statement sql = connection.createStatement()) {
                sql.execute("insert into seat values (" + next + ")");
              }
              return next;
            });
  }

  private static int sold(Connection connection) throws SQLException {
    try (Statement sql = connection.createStatement();
        ResultSet row = sql.executeQuery("select count(*) from seat")) {
      return row.next() ? row.getInt(1) : 0;
    }
  }
}

package dev.semel.testkit;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.semel.internal.transaction.Resets;
import dev.semel.store.Lease;
import dev.semel.store.OpenTransaction;
import dev.semel.store.TransactionalStore;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The part of {@link TransactionalStoreContract} on steps that commit with the application's
 * writes.
 */
abstract class StepTransactionContract extends RecoveryFixtures {
  private static final List<Integer> ISOLATIONS =
      List.of(TRANSACTION_READ_COMMITTED, TRANSACTION_REPEATABLE_READ, TRANSACTION_SERIALIZABLE);
  private static final List<Boolean> AND_COMMIT = List.of(false, true);

  /** Stands for the application's data. */
  private final String table = "semel_contract_" + Long.toHexString(random.nextLong());

  @BeforeEach
  void createTable() throws SQLException {
    assertTrue(store().find(lease(LONG, LONG).id()).join().isEmpty());
    commit("create table " + table + " (n bigint primary key)");
  }

  @AfterEach
  void dropTable() throws SQLException {
    commit("drop table " + table);
  }

  @Test
  void entryCommitsWithTheWrites() throws SQLException {
    for (int isolation : ISOLATIONS) {
      for (boolean andCommit : AND_COMMIT) {
        Lease run = resumable(LONG);
        try (var step = new Transaction(isolation)) {
          step.work(run).finish(andCommit);
        }
        expectDone(run, true);
      }
    }
  }

  @Test
  void rollbackUndoesTheEntryAndTheStepMayRunAgain() throws SQLException {
    for (int isolation : ISOLATIONS) {
      Lease run = resumable(LONG);
      try (var step = new Transaction(isolation)) {
        step.work(run).write(false);
        expectNoEntry(run);
      }
      expectDone(run, false);
      try (var step = new Transaction(isolation)) {
        step.work(run).finish(true);
      }
      expectDone(run, true);
    }
  }

  @Test
  void stepThatEndsItsOwnTransactionLeavesNoEntry() throws SQLException {
    for (boolean andCommit : AND_COMMIT) {
      Lease run = resumable(LONG);
      try (var step = new Transaction(TRANSACTION_READ_COMMITTED)) {
        step.work(run).execute("rollback");
        SQLException failure = assertThrows(SQLException.class, () -> step.finish(andCommit));
        assertFalse(failure instanceof TransactionalStore.NotOwner, "the run is still its owner's");
      }
      expectDone(run, false);
    }
  }

  @Test
  void renewalsDoNotFailAStep() throws SQLException {
    for (int isolation : ISOLATIONS) {
      Lease run = resumable(LONG);
      try (var step = new Transaction(isolation)) {
        step.work(run);
        assertTrue(store().renew(run).join());
        assertTrue(store().renew(run).join());
        step.write(false);
        CompletableFuture<Boolean> renewal = store().renew(run);
        step.commit();
        assertTrue(renewal.join());
      }
      expectDone(run, true);
    }
  }

  @Test
  void stepsCommitAmidASteadyStreamOfRenewals() throws SQLException {
    Lease run = resumable(LONG);
    var stop = new AtomicBoolean();
    var renewals =
        CompletableFuture.runAsync(
            () -> {
              while (!stop.get()) {
                assertTrue(store().renew(run).join());
              }
            },
            task -> new Thread(task).start());
    try {
      for (int number = 0; number < 60; number++) {
        try (var step = new Transaction(ISOLATIONS.get(number % 3))) {
          step.work(run, number, number).finish(number % 2 == 0);
        }
      }
    } finally {
      stop.set(true);
      renewals.join();
    }
    assertEquals(60, store().steps(run.id()).join().size());
  }

  @Test
  void ownerWhoseLeaseHasEndedCommitsUntilAnotherTakesOver() throws SQLException {
    for (int isolation : ISOLATIONS) {
      Lease run = resumable(SHORT);
      try (var step = new Transaction(isolation)) {
        step.work(run);
        awaitLapse(run);
        assertTrue(enlist(run, DUE));
        step.finish(true);
      }
      expectDone(run, true);
    }
  }

  @Test
  void takeOverFencesAStepThatIsUnderWay() throws SQLException {
    expectFencedBy(this::takeOver);
  }

  @Test
  void takeOverAfterRenewalsFencesItToo() throws SQLException {
    expectFencedBy(
        run -> {
          assertTrue(store().renew(with(run, SHORT, LONG)).join());
          assertTrue(store().renew(with(run, SHORT, LONG)).join());
          assertTrue(store().renew(takeOver(run)).join());
        });
  }

  @Test
  void successorThatHasFinishedFencesIt() throws SQLException {
    expectFencedBy(run -> assertTrue(store().complete(takeOver(run), SECOND).join()));
  }

  @Test
  void abandoningTheRunFencesIt() throws SQLException {
    expectFencedBy(run -> assertTrue(store().abandon(run, FIRST, WAITING).join()));
  }

  @Test
  void newClaimOfAForgottenKeyFencesIt() throws SQLException {
    expectFencedBy(
        run -> {
          awaitLapse(run);
          assertTrue(store().forget(run.id(), run.owner()).join());
          claim(rival(run), true);
        });
  }

  @Test
  void stepThatBeginsAfterATakeOverCommitsNothing() throws SQLException {
    for (int isolation : ISOLATIONS) {
      Lease run = resumable(SHORT);
      takeOver(run);
      try (var step = new Transaction(isolation)) {
        assertThrows(TransactionalStore.NotOwner.class, () -> step.work(run).finish(true));
      }
      expectDone(run, false);
    }
  }

  @Test
  void noTakeOverPassesBetweenTheCheckAndTheCommit() throws SQLException {
    for (int isolation : ISOLATIONS) {
      Lease run = resumable(SHORT);
      awaitLapse(run);
      try (var step = new Transaction(isolation)) {
        step.work(run).write(false);
        assertFalse(triesToTakeOver(run).join());
        step.commit();
      }
      takeOver(run);
      expectDone(run, true);
    }
  }

  /** There are more take-overs than the store has workers. */
  @Test
  void frozenOwnerHoldsUpNoOtherRun() throws SQLException {
    Lease run = resumable(SHORT);
    awaitLapse(run);
    try (var step = new Transaction(TRANSACTION_READ_COMMITTED)) {
      step.work(run).write(false);
      List<CompletableFuture<Boolean>> successors =
          Stream.generate(() -> triesToTakeOver(run)).limit(12).toList();

      Lease other = resumable(LONG);
      try (var its = new Transaction(TRANSACTION_READ_COMMITTED)) {
        its.work(other).finish(true);
      }
      assertTrue(store().complete(other, SECOND).join());
      assertEquals(ids(run), ids(lost()));
      successors.forEach(taken -> assertFalse(taken.join()));
    }
  }

  @Test
  void frozenOwnersTransactionEndsAfterALeaseAndItsSuccessorDoesTheStep() throws SQLException {
    for (boolean afterItsCheck : List.of(false, true)) {
      Lease run = resumable(SHORT);
      try (var frozen = new Transaction(TRANSACTION_READ_COMMITTED)) {
        frozen.idleLimit = Duration.ofSeconds(1);
        frozen.work(run);
        if (afterItsCheck) {
          frozen.write(false);
        }
        Lease successor = takeOver(run);
        try (var step = new Transaction(TRANSACTION_READ_COMMITTED)) {
          // It writes the same row, and so waits for the frozen transaction to end.
          step.work(successor, 0, run.owner()).finish(true);
        }
        assertThrows(
            SQLException.class, afterItsCheck ? frozen::commit : () -> frozen.finish(true));
      }
      expectDone(run, true);
    }
  }

  private void expectFencedBy(Consumer<Lease> end) throws SQLException {
    for (int isolation : ISOLATIONS) {
      for (boolean andCommit : AND_COMMIT) {
        Lease run = resumable(SHORT);
        try (var step = new Transaction(isolation)) {
          step.work(run);
          end.accept(run);
          assertThrows(TransactionalStore.NotOwner.class, () -> step.finish(andCommit));
        }
        expectDone(run, false);
      }
    }
  }

  private Lease resumable(Duration duration) {
    return claim(lease(duration, LONG), true);
  }

  private Lease takeOver(Lease run) {
    Lease successor = rival(run);
    awaitUntil(
        () -> store().takeOver(successor, run.owner(), SECOND).exceptionally(e -> false).join());
    return successor;
  }

  /** A store may answer false or refuse the call. */
  private CompletableFuture<Boolean> triesToTakeOver(Lease run) {
    return store().takeOver(rival(run), run.owner(), SECOND).exceptionally(refused -> false);
  }

  private void expectDone(Lease run, boolean done) throws SQLException {
    try (var transaction = new Transaction(TRANSACTION_READ_COMMITTED)) {
      assertEquals(done ? 1 : 0, transaction.rowsOf(run.owner()));
    }
    if (done) {
      assertArrayEquals(FIRST, store().steps(run.id()).join().get(0));
    } else {
      expectNoEntry(run);
    }
  }

  private void expectNoEntry(Lease run) {
    assertEquals(List.of(), List.copyOf(store().steps(run.id()).join().keySet()));
  }

  private void commit(String sql) throws SQLException {
    try (var transaction = new Transaction(TRANSACTION_READ_COMMITTED)) {
      transaction.execute(sql);
      transaction.commit();
    }
  }

  /** A connection of the application's, on which a test plays both Semel and the step. */
  private final class Transaction implements OpenTransaction, AutoCloseable {
    /** A statement that waits for another transaction fails after this, as no interrupt ends it. */
    private static final int PATIENCE_MILLIS = 20_000;

    private final Connection connection;
    private final Resets resets;
    private Duration idleLimit = LONG;
    private TransactionalStore.Completion end = (data, andCommit) -> {};

    Transaction(int isolation) throws SQLException {
      connection = store().transactional().orElseThrow().dataSource().getConnection();
      resets = new Resets(connection);
      connection.setNetworkTimeout(Runnable::run, PATIENCE_MILLIS);
      connection.setTransactionIsolation(isolation);
      connection.setAutoCommit(false);
    }

    @Override
    public Connection connection() {
      return connection;
    }

    @Override
    public void afterEnd(Reset reset) {
      resets.add(reset);
    }

    /** Begins the run's first step, which writes a row that is named by the run's owner. */
    Transaction work(Lease run) throws SQLException {
      return work(run, 0, run.owner());
    }

    Transaction work(Lease run, int number, long row) throws SQLException {
      end =
          store()
              .transactional()
              .orElseThrow()
              .beginStep(this, with(run, idleLimit, LONG), number, SECOND);
      // A read fixes the snapshot.
      assertEquals(0, rowsOf(~row));
      execute("insert into " + table + " values (" + row + ")");
      return this;
    }

    void write(boolean andCommit) throws SQLException {
      end.write(FIRST, andCommit);
    }

    void finish(boolean andCommit) throws SQLException {
      write(andCommit);
      commit();
    }

    void commit() throws SQLException {
      connection.commit();
      resets.run();
    }

    void execute(String sql) throws SQLException {
      try (Statement statement = connection.createStatement()) {
        statement.execute(sql);
      }
    }

    int rowsOf(long row) throws SQLException {
      try (Statement statement = connection.createStatement();
          ResultSet count =
              statement.executeQuery("select count(*) from " + table + " where n = " + row)) {
        return count.next() ? count.getInt(1) : 0;
      }
    }

    @Override
    public void close() {
      try (connection) {
        connection.rollback();
        resets.run();
      } catch (SQLException disconnected) {
        // The server rolls back by itself, and a pool drops the connection.
      }
    }
  }
}

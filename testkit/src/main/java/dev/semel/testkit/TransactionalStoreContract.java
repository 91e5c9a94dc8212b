package dev.semel.testkit;

import static dev.semel.store.StoredRecord.State.COMPLETED;
import static dev.semel.store.StoredRecord.State.LAPSED;
import static dev.semel.store.StoredRecord.State.RUNNING;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.TransactionalStore;
import dev.semel.store.TransactionalStore.Busy;
import dev.semel.store.TransactionalStore.Claimed;
import dev.semel.store.TransactionalStore.Completion;
import dev.semel.store.TransactionalStore.Found;
import dev.semel.store.TransactionalStore.Won;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * What a store must do for {@code transactional=true}, as JUnit Jupiter tests: the record commits
 * with the application's writes, or neither does. Such a store passes {@link StoreContract} too.
 *
 * <p>Extend this for a store of your own, or to try one of Semel's SQL stores on your server,
 * driver or pool. The tests use four of the application's connections at a time, and create and
 * drop tables named {@code semel_contract_*}.
 */
@Timeout(60)
public abstract class TransactionalStoreContract extends ContractFixtures {
  private static final List<Integer> ISOLATIONS =
      List.of(TRANSACTION_READ_COMMITTED, TRANSACTION_REPEATABLE_READ, TRANSACTION_SERIALIZABLE);
  private static final List<Boolean> AND_COMMIT = List.of(false, true);
  private static final int RACERS = 4;

  /** Stands for the application's data. */
  private final String table = "semel_contract_" + Long.toHexString(random.nextLong());

  private final ExecutorService threads = Executors.newCachedThreadPool();

  /** For subclasses. */
  protected TransactionalStoreContract() {}

  /** The store under test: the same one on every call within a test. The subclass closes it. */
  @Override
  protected abstract Store store();

  @BeforeEach
  void createTable() throws SQLException {
    assertTrue(store().find(id).join().isEmpty());
    commit("create table " + table + " (n bigint primary key)");
  }

  @AfterEach
  void dropTables() throws SQLException {
    threads.shutdownNow();
    commit("drop table if exists " + table + ", " + table + "_more");
  }

  /** {@link TransactionalStore#beginStep}. */
  @Nested
  class Steps extends StepTransactionContract {
    @Override
    protected Store store() {
      return TransactionalStoreContract.this.store();
    }
  }

  @Test
  void recordCommitsWithTheWrites() throws SQLException {
    for (int isolation : ISOLATIONS) {
      for (boolean andCommit : AND_COMMIT) {
        Lease run = newRun();
        try (var transaction = begin(isolation)) {
          Completion completion = transaction.win(run);
          transaction.execute(insert(run));
          assertTrue(transaction.tryToFinish(completion, FIRST, andCommit));
        }
        assertTrue(hasWritten(run));
        expect(store().find(run.id()).join().orElseThrow(), COMPLETED, run, FIRST);
        expectFound(claimAndRollBack(run.id(), isolation), COMPLETED, run, FIRST);
      }
    }
  }

  @Test
  void rollbackUndoesTheRecordAndFreesTheKey() throws SQLException {
    for (int isolation : ISOLATIONS) {
      Lease run = newRun();
      try (var transaction = begin(isolation)) {
        Completion completion = transaction.win(run);
        transaction.execute(insert(run));
        completion.write(FIRST, false);
        assertFalse(isCompleted(run), "the record must not show before the commit");
        transaction.rollback();

        assertFalse(hasWritten(run));
        assertInstanceOf(
            Won.class,
            claimAndRollBack(run.id(), isolation),
            "a rollback must free the key, though the connection stays open");
      }
    }
  }

  @Test
  void duplicateIsBusyWithoutWaitingAndCanStillCommit() throws SQLException {
    for (int isolation : ISOLATIONS) {
      Lease run = newRun();
      Lease duplicate = runOn(run.id());
      try (var first = begin(isolation);
          var second = begin(isolation)) {
        var unused = first.win(run);
        second.execute(insert(duplicate));
        assertInstanceOf(Busy.class, second.claim(duplicate), "the key must be taken");
        second.commit();
      }
      assertTrue(hasWritten(duplicate), "a refused claim must not spoil its caller's transaction");
    }
  }

  @Test
  void oneOfManyRacersRuns() throws Exception {
    for (int round = 0; round < 30; round++) {
      RecordId key = newId();
      int isolation = ISOLATIONS.get(round % ISOLATIONS.size());
      var start = new CyclicBarrier(RACERS);
      Callable<Boolean> racer =
          () -> {
            try (var transaction = begin(isolation)) {
              start.await(30, TimeUnit.SECONDS);
              if (transaction.claim(runOn(key)) instanceof Won won) {
                assertTrue(
                    transaction.tryToFinish(won.completion(), FIRST, true), "only one may win");
                return true;
              }
              return false;
            }
          };
      int runs = 0;
      for (Future<Boolean> ran : threads.invokeAll(Collections.nCopies(RACERS, racer))) {
        runs += ran.get() ? 1 : 0;
      }
      assertEquals(1, runs);
    }
  }

  @Test
  void differentKeysDoNotBlockOrSpoilEachOther() throws SQLException {
    for (int isolation : ISOLATIONS) {
      try (var first = begin(isolation);
          var second = begin(isolation)) {
        Completion one = first.win(newRun());
        Completion other = second.win(newRun());
        one.write(FIRST, false);
        other.write(SECOND, false);
        first.commit();
        second.commit();
      }
    }
  }

  @Test
  void replaysDoNotExcludeEachOther() throws SQLException {
    Lease run = finished(newRun());
    for (int isolation : ISOLATIONS) {
      try (var first = begin(isolation)) {
        expectFound(first.claim(runOn(run.id())), COMPLETED, run, FIRST);
        expectFound(claimAndRollBack(run.id(), isolation), COMPLETED, run, FIRST);
      }
    }
  }

  @Test
  void runThatCommittedAfterTheSnapshotIsNotRepeated() throws SQLException {
    for (int isolation : ISOLATIONS) {
      try (var late = begin(isolation)) {
        assertEquals(0, late.count(table));
        Lease run = finished(newRun());
        assertFalse(late.claim(runOn(run.id())) instanceof Won, "the key has been used");
      }
    }
  }

  @Test
  void handlerThatRollsBackGetsNoRecord() throws SQLException {
    for (boolean andCommit : AND_COMMIT) {
      Lease run = newRun();
      try (var transaction = begin()) {
        Completion completion = transaction.win(run);
        transaction.execute(insert(run));
        transaction.execute("rollback");
        assertFalse(
            transaction.tryToFinish(completion, FIRST, andCommit),
            "the transaction that won has ended");
      }
      assertFalse(isCompleted(run));
    }
  }

  /** Some databases then undo that statement alone, and others the whole transaction. */
  @Test
  void failedStatementThatTheHandlerCaughtCommitsBothOrNeither() throws SQLException {
    for (boolean andCommit : AND_COMMIT) {
      Lease run = newRun();
      try (var transaction = begin()) {
        Completion completion = transaction.win(run);
        transaction.execute(insert(run));
        assertThrows(SQLException.class, () -> transaction.execute(insert(run)));
        expectBothOrNeither(run, transaction.tryToFinish(completion, FIRST, andCommit));
      }
    }
  }

  /** Some databases roll the victim back, and begin a new transaction at its next statement. */
  @Test
  void deadlockThatTheHandlerCaughtCommitsBothOrNeither() throws Exception {
    Lease one = newRun();
    Lease other = newRun();
    var bothHaveWritten = new CyclicBarrier(2);
    Future<Boolean> first = threads.submit(() -> runIntoDeadlock(one, 1, 2, bothHaveWritten));
    Future<Boolean> second = threads.submit(() -> runIntoDeadlock(other, 2, 1, bothHaveWritten));

    expectBothOrNeither(one, first.get());
    expectBothOrNeither(other, second.get());
    assertTrue(first.get() ^ second.get(), "one of the two must be the victim");
  }

  /** Some databases commit the open transaction at such a statement. */
  @Test
  void keyStaysTakenIfCreatingTableHasCommittedTheWrites() throws SQLException {
    Lease run = newRun();
    try (var transaction = begin()) {
      var unused = transaction.win(run);
      transaction.execute(insert(run));
      transaction.execute("create table " + table + "_more (n bigint)");
    }
    assertFalse(isCompleted(run));
    assertEquals(
        hasWritten(run), claimAndRollBack(run.id(), TRANSACTION_READ_COMMITTED) instanceof Found);
  }

  @Test
  void lostConnectionFreesTheKey() throws SQLException {
    Lease run = newRun();
    try (var transaction = begin()) {
      Completion completion = transaction.win(run);
      transaction.execute(insert(run));
      completion.write(FIRST, false);
      transaction.disconnect();
    }
    awaitFree(run.id());
    expectBothOrNeither(run, false);
  }

  @Test
  void transactionThatIsIdleForItsLeaseLosesTheKey() throws SQLException {
    var run = new Lease(id, random.nextLong(), Duration.ofSeconds(2), LONG);
    try (var frozen = begin()) {
      Completion completion = frozen.win(run);
      awaitFree(id);
      assertFalse(frozen.tryToFinish(completion, FIRST, true), "the key was given up");
    }
    assertFalse(isCompleted(run));
  }

  @Test
  void recordExpiresAndItsKeyRunsAgain() throws SQLException {
    for (int isolation : ISOLATIONS) {
      RecordId key = finished(new Lease(newId(), random.nextLong(), LONG, SHORT)).id();
      awaitUntil(() -> store().find(key).join().isEmpty());
      Lease again = runOn(key);
      try (var transaction = begin(isolation)) {
        assertTrue(transaction.tryToFinish(transaction.win(again), SECOND, true));
      }
      expect(store().find(key).join().orElseThrow(), COMPLETED, again, SECOND);
    }
  }

  /** While the setting is being changed, some nodes run a key under a lease and others do not. */
  @Test
  void transactionSeesLeasedRun() throws SQLException {
    Lease leased = claimed(LONG, LONG);
    for (int isolation : ISOLATIONS) {
      expectFound(claimAndRollBack(id, isolation), RUNNING, leased, FIRST);
    }
    assertTrue(store().abandon(leased, SECOND, WAITING).join());
    for (int isolation : ISOLATIONS) {
      expectFound(claimAndRollBack(id, isolation), LAPSED, leased, SECOND);
    }
  }

  @Test
  void leasedClaimIsRefusedWhileTransactionHasTheKey() throws SQLException {
    try (var transaction = begin()) {
      Lease run = lease();
      Completion completion = transaction.win(run);
      Throwable refusal =
          assertThrows(CompletionException.class, () -> store().claim(lease(), SECOND).join())
              .getCause();
      assertEquals(
          StoreException.Kind.REFUSED, assertInstanceOf(StoreException.class, refusal).kind());

      assertTrue(transaction.tryToFinish(completion, FIRST, true));
      expect(store().claim(lease(), SECOND).join(), COMPLETED, run, FIRST);
    }
  }

  /** Writes one row and then the other run's, ignores a failure, and says whether it committed. */
  private boolean runIntoDeadlock(Lease run, int own, int others, CyclicBarrier bothHaveWritten)
      throws Exception {
    try (var transaction = begin()) {
      Completion completion = transaction.win(run);
      transaction.execute(insert(run));
      transaction.execute(insert(own));
      bothHaveWritten.await(30, TimeUnit.SECONDS);
      try {
        transaction.execute(insert(others));
      } catch (SQLException deadlock) {
        // This handler carries on, which is the case under test.
      }
      return transaction.tryToFinish(completion, FIRST, true);
    }
  }

  private void expectBothOrNeither(Lease run, boolean committed) throws SQLException {
    assertEquals(committed, hasWritten(run), "the writes must be there just if the commit worked");
    assertEquals(committed, isCompleted(run), "the record must be there just if the commit worked");
  }

  private static void expectFound(
      Claimed claimed, StoredRecord.State state, Lease owner, byte[] data) {
    expect(assertInstanceOf(Found.class, claimed).record(), state, owner, data);
  }

  private void awaitFree(RecordId key) throws SQLException {
    while (!(claimAndRollBack(key, TRANSACTION_READ_COMMITTED) instanceof Won)) {
      assertFalse(Thread.currentThread().isInterrupted(), "the key was never freed");
      LockSupport.parkNanos(SHORT.toNanos());
    }
  }

  private Claimed claimAndRollBack(RecordId key, int isolation) throws SQLException {
    try (var transaction = begin(isolation)) {
      return transaction.claim(runOn(key));
    }
  }

  private Lease finished(Lease run) throws SQLException {
    try (var transaction = begin()) {
      assertTrue(transaction.tryToFinish(transaction.win(run), FIRST, true));
    }
    return run;
  }

  private boolean isCompleted(Lease run) {
    return store().find(run.id()).join().filter(found -> found.state() == COMPLETED).isPresent();
  }

  private boolean hasWritten(Lease run) throws SQLException {
    try (var transaction = begin()) {
      return transaction.count(table + " where n = " + run.owner()) == 1;
    }
  }

  private String insert(Lease run) {
    return insert(run.owner());
  }

  private String insert(long row) {
    return "insert into " + table + " values (" + row + ")";
  }

  private void commit(String sql) throws SQLException {
    try (var transaction = begin()) {
      transaction.execute(sql);
      transaction.commit();
    }
  }

  private Lease newRun() {
    return runOn(newId());
  }

  private Lease runOn(RecordId key) {
    return new Lease(key, random.nextLong(), LONG, LONG);
  }

  private TestTransaction begin() throws SQLException {
    return begin(TRANSACTION_READ_COMMITTED);
  }

  private TestTransaction begin(int isolation) throws SQLException {
    return new TestTransaction(store().transactional().orElseThrow(), isolation);
  }
}

package dev.semel.postgres;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.rig.PostgresServer;
import dev.semel.store.Lease;
import dev.semel.store.OpenTransaction;
import dev.semel.store.Store;
import dev.semel.store.TransactionalStore;
import dev.semel.store.TransactionalStore.Busy;
import dev.semel.store.TransactionalStore.Claimed;
import dev.semel.store.TransactionalStore.Completion;
import dev.semel.store.TransactionalStore.Won;
import dev.semel.testkit.TransactionalStoreContract;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.commons.support.ReflectionSupport;

/** The transactional contract fails stores that break one promise each. */
class FaultyTransactionalStoresTest {
  @AutoClose
  static final Store store = PostgresStore.open(PostgresServer.shared().newDatabase().url());

  static final TransactionalStore real = store.transactional().orElseThrow();

  private interface Fault {
    Claimed claim(OpenTransaction transaction, Lease lease) throws SQLException;
  }

  @Test
  void recordWrittenOutsideTheTransaction() {
    expectCaught(
        "rollbackUndoesTheRecordAndFreesTheKey",
        "must not show before the commit",
        (transaction, lease) ->
            completing(
                claimReally(transaction, lease),
                (data, andCommit) -> store.complete(lease, data).join()));
  }

  @Test
  void recordNeverWritten() {
    expectCaught(
        "deadlockThatTheHandlerCaughtCommitsBothOrNeither",
        "just if the commit worked",
        (transaction, lease) ->
            completing(claimReally(transaction, lease), (data, andCommit) -> {}));
  }

  /** This is what MySQL does by itself after a deadlock. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "deadlockThatTheHandlerCaughtCommitsBothOrNeither",
        "failedStatementThatTheHandlerCaughtCommitsBothOrNeither"
      })
  void recordWrittenInNewTransactionAfterFailure(String test) {
    expectCaught(
        test, "the writes must be there", FaultyTransactionalStoresTest::claimAgainOnFailure);
  }

  @Test
  void rollbackByTheHandlerNotNoticed() {
    expectCaught(
        "handlerThatRollsBackGetsNoRecord",
        "has ended",
        FaultyTransactionalStoresTest::claimAgainOnFailure);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "duplicateIsBusyWithoutWaitingAndCanStillCommit",
        "runThatCommittedAfterTheSnapshotIsNotRepeated"
      })
  void duplicateWins(String test) {
    expectCaught(
        test,
        "the key",
        (transaction, lease) -> {
          Claimed claimed = claimReally(transaction, lease);
          return claimed instanceof Busy ? new Won((data, andCommit) -> {}) : claimed;
        });
  }

  @Test
  void duplicateSpoilsItsCallersTransaction() {
    expectCaught(
        "duplicateIsBusyWithoutWaitingAndCanStillCommit",
        "must not spoil",
        (transaction, lease) -> {
          Claimed claimed = claimReally(transaction, lease);
          if (claimed instanceof Busy) {
            transaction.connection().rollback();
          }
          return claimed;
        });
  }

  /** As MySQL's GET_LOCK does. */
  @Test
  void lockOutlivesTheTransaction() {
    expectCaught(
        "rollbackUndoesTheRecordAndFreesTheKey",
        "must free the key",
        (transaction, lease) ->
            tryLock(transaction.connection(), "pg_try_advisory_lock", lease)
                ? claimReally(transaction, lease)
                : new Busy());
  }

  @Test
  void lockTakenBeforeLookingForTheRecord() {
    expectCaught(
        "replaysDoNotExcludeEachOther",
        "Busy",
        (transaction, lease) ->
            tryLock(transaction.connection(), "pg_try_advisory_xact_lock", lease)
                ? claimReally(transaction, lease)
                : new Busy());
  }

  private static Claimed claimReally(OpenTransaction transaction, Lease lease) throws SQLException {
    return real.claim(
        transaction, lease, new TransactionalStore.Doubt(lease.retention(), () -> new byte[0]));
  }

  private static Claimed claimAgainOnFailure(OpenTransaction transaction, Lease lease)
      throws SQLException {
    Claimed claimed = claimReally(transaction, lease);
    return completing(
        claimed,
        (data, andCommit) -> {
          try {
            ((Won) claimed).completion().write(data, andCommit);
          } catch (SQLException e) {
            transaction.connection().rollback();
            ((Won) claimReally(transaction, lease)).completion().write(data, andCommit);
          }
        });
  }

  private static Claimed completing(Claimed claimed, Completion instead) {
    return claimed instanceof Won ? new Won(instead) : claimed;
  }

  private static boolean tryLock(Connection connection, String function, Lease lease)
      throws SQLException {
    try (Statement statement = connection.createStatement();
        var taken =
            statement.executeQuery("select " + function + "(" + lease.id().hashCode() + ")")) {
      return taken.next() && taken.getBoolean(1);
    }
  }

  private static void expectCaught(String test, String message, Fault fault) {
    var transactional =
        new TransactionalStore() {
          @Override
          public DataSource dataSource() {
            return real.dataSource();
          }

          @Override
          public Claimed claim(
              OpenTransaction transaction, Lease lease, TransactionalStore.Doubt doubt)
              throws SQLException {
            return fault.claim(transaction, lease);
          }

          @Override
          public Completion beginStep(
              OpenTransaction transaction, Lease lease, int number, byte[] ifCommittedEarly)
              throws SQLException {
            return real.beginStep(transaction, lease, number, ifCommittedEarly);
          }
        };
    var faulty =
        (Store)
            Proxy.newProxyInstance(
                Store.class.getClassLoader(),
                new Class<?>[] {Store.class},
                (proxy, method, arguments) ->
                    method.getName().equals("transactional")
                        ? Optional.of(transactional)
                        : method.invoke(store, arguments));
    var contract =
        new TransactionalStoreContract() {
          @Override
          protected Store store() {
            return faulty;
          }
        };

    invoke(contract, "createTable");
    try {
      assertThatThrownBy(() -> invoke(contract, test))
          .isInstanceOf(AssertionError.class)
          .hasMessageContaining(message);
    } finally {
      invoke(contract, "dropTables");
    }
  }

  private static void invoke(TransactionalStoreContract contract, String method) {
    ReflectionSupport.invokeMethod(
        ReflectionSupport.findMethod(TransactionalStoreContract.class, method).orElseThrow(),
        contract);
  }
}

package dev.semel.testkit;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import dev.semel.internal.transaction.Resets;
import dev.semel.store.Lease;
import dev.semel.store.OpenTransaction;
import dev.semel.store.TransactionalStore;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** A connection of the application's, on which a test plays both Semel and the handler. */
final class TestTransaction implements OpenTransaction, AutoCloseable {
  /** A statement that waits for another transaction fails after this, as no interrupt ends it. */
  private static final int PATIENCE_MILLIS = 20_000;

  private final TransactionalStore store;
  private final Connection connection;
  private final Resets resets;

  TestTransaction(TransactionalStore store, int isolation) throws SQLException {
    this.store = store;
    connection = store.dataSource().getConnection();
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

  TransactionalStore.Claimed claim(Lease lease) throws SQLException {
    return store.claim(
        this,
        lease,
        new TransactionalStore.Doubt(ContractFixtures.LONG, () -> ContractFixtures.SECOND));
  }

  TransactionalStore.Completion win(Lease lease) throws SQLException {
    return assertInstanceOf(TransactionalStore.Won.class, claim(lease), "the key must be free")
        .completion();
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  int count(String rows) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet count = statement.executeQuery("select count(*) from " + rows)) {
      return count.next() ? count.getInt(1) : 0;
    }
  }

  /**
   * Ends a run as Semel does: it writes the record and commits, or rolls back and returns false.
   */
  boolean tryToFinish(TransactionalStore.Completion completion, byte[] data, boolean andCommit) {
    try {
      completion.write(data, andCommit);
      commit();
      return true;
    } catch (SQLException refused) {
      rollback();
      return false;
    }
  }

  void commit() throws SQLException {
    connection.commit();
    resets.run();
  }

  void rollback() {
    try {
      connection.rollback();
    } catch (SQLException disconnected) {
      // The server rolls back by itself.
    }
    resets.run();
  }

  void disconnect() throws SQLException {
    connection.abort(Runnable::run);
  }

  @Override
  public void close() {
    try (connection) {
      rollback();
    } catch (SQLException disconnected) {
      // A pool cannot reset such a connection, and drops it.
    }
  }
}

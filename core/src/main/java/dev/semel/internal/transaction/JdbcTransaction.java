package dev.semel.internal.transaction;

import dev.semel.store.Isolation;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A transaction on a connection of its own. */
final class JdbcTransaction implements Transaction {
  private static final Logger log = LoggerFactory.getLogger(JdbcTransaction.class);

  private final Connection connection;
  private final Connection watched;
  private final boolean autoCommit;
  private final Isolation isolation;
  private final Resets resets;

  JdbcTransaction(DataSource dataSource, Isolation isolation) throws SQLException {
    connection = dataSource.getConnection();
    watched = WatchedConnection.of(connection, WatchedConnection.Watcher.NONE);
    this.isolation = isolation;
    resets = new Resets(connection);
    try {
      autoCommit = connection.getAutoCommit();
      connection.setAutoCommit(false);
      if (isolation != Isolation.DEFAULT) {
        // Unlike setTransactionIsolation, this ends with the transaction, also behind a pooler.
        try (Statement statement = connection.createStatement()) {
          statement.execute(
              "set transaction isolation level " + isolation.word().replace('-', ' '));
        }
      }
    } catch (SQLException e) {
      try (connection) {
        throw e;
      }
    }
  }

  static <T> T run(DataSource dataSource, Transactions.Work<T> work, Runnable lastCheck)
      throws SQLException {
    Transaction transaction = new JdbcTransaction(dataSource, Isolation.DEFAULT);
    var lent = new LentConnection(transaction.watched());
    CommitCheck check;
    T result;
    try {
      check = CommitCheck.begin(transaction.connection());
      result = work.run(lent.get());
    } catch (SQLException | RuntimeException | Error e) {
      transaction.rollback();
      throw e;
    } finally {
      lent.takeBack();
    }
    transaction.commit(
        () -> {
          lent.requireCommittable();
          check.requireIntact();
          lastCheck.run();
        });
    return result;
  }

  @Override
  public Connection connection() {
    return connection;
  }

  @Override
  public Connection watched() {
    return watched;
  }

  @Override
  public Isolation isolation() {
    return isolation;
  }

  @Override
  public boolean returnsToAutoCommit() {
    return autoCommit;
  }

  @Override
  public void afterEnd(Reset reset) {
    resets.add(reset);
  }

  @Override
  public void commit(LastWrite write) throws SQLException {
    boolean committed = false;
    try {
      write.runLast();
      resetIfLastChance();
      connection.commit();
      committed = true;
    } finally {
      if (!committed) {
        write.beforeRollback();
      }
      write.cleanUp();
      giveBack(committed);
    }
  }

  @Override
  public void rollback() {
    giveBack(false);
  }

  private void resetIfLastChance() {
    if (resets.mustPrecedeEnd()) {
      resets.run();
    }
  }

  private void giveBack(boolean committed) {
    try (connection) {
      try {
        if (!committed) {
          resetIfLastChance();
          connection.rollback();
        }
      } finally {
        resets.run();
      }
      connection.setAutoCommit(autoCommit);
    } catch (SQLException e) {
      log.debug("The connection is broken, so the server ends its transaction", e);
    }
  }
}

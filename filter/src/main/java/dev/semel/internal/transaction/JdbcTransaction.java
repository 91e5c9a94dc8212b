package dev.semel.internal.transaction;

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
  private final boolean autoCommit;

  JdbcTransaction(DataSource dataSource, Isolation isolation) throws SQLException {
    connection = dataSource.getConnection();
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

  @Override
  public Connection connection() {
    return connection;
  }

  @Override
  public void commit(LastWrite write) throws SQLException {
    boolean committed = false;
    try {
      write.runLast();
      connection.commit();
      committed = true;
    } finally {
      write.cleanUp();
      giveBack(committed);
    }
  }

  @Override
  public void rollback() {
    giveBack(false);
  }

  private void giveBack(boolean committed) {
    try (connection) {
      if (!committed) {
        connection.rollback();
      }
      connection.setAutoCommit(autoCommit);
    } catch (SQLException e) {
      log.debug("The connection is broken, so the server ends its transaction", e);
    }
  }
}

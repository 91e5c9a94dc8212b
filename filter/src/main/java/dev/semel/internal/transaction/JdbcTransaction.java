package dev.semel.internal.transaction;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A transaction on a connection of its own. */
final class JdbcTransaction implements Transaction {
  private static final Logger log = LoggerFactory.getLogger(JdbcTransaction.class);

  private final Connection connection;
  private final boolean autoCommit;

  JdbcTransaction(DataSource dataSource) throws SQLException {
    connection = dataSource.getConnection();
    try {
      autoCommit = connection.getAutoCommit();
      connection.setAutoCommit(false);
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

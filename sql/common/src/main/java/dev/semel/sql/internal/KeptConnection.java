package dev.semel.sql.internal;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection, kept aside from a pool whose settings cannot be copied. */
final class KeptConnection implements Connections {
  private static final Logger log = LoggerFactory.getLogger(KeptConnection.class);

  private final DataSource pool;
  private final Dialect dialect;
  private volatile @Nullable Connection kept;
  private volatile boolean mustReplace;

  /** The level to give the connection back with, or {@code TRANSACTION_NONE} if it still has it. */
  private volatile int poolsIsolation = Connection.TRANSACTION_NONE;

  KeptConnection(DataSource pool, Dialect dialect) {
    this.pool = pool;
    this.dialect = dialect;
  }

  @Override
  public int size() {
    return 1;
  }

  @Override
  public Connection borrow() throws SQLException {
    if (mustReplace) {
      mustReplace = false;
      discard();
    }
    Connection connection = kept;
    if (connection == null) {
      connection = pool.getConnection();
      kept = connection;
      if (dialect.usesAutoCommit()) {
        setReadCommitted(connection);
      }
    }
    return connection;
  }

  private void setReadCommitted(Connection connection) throws SQLException {
    try {
      poolsIsolation = connection.getTransactionIsolation();
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    } catch (SQLException e) {
      close();
      throw e;
    }
  }

  @Override
  public void giveBack(Connection connection, boolean broken) {
    if (broken) {
      close();
    }
  }

  @Override
  public void replaceAll() {
    mustReplace = true;
  }

  /** Aborts the connection. If it were only closed, the pool would lend the same one again. */
  private void discard() throws SQLException {
    try {
      Connection connection = kept;
      if (connection != null) {
        connection.abort(Runnable::run);
      }
    } finally {
      close();
    }
  }

  @Override
  public void close() {
    try (Connection connection = kept) {
      kept = null;
      if (connection != null && poolsIsolation != Connection.TRANSACTION_NONE) {
        dialect.resetOwnSession(connection);
        connection.setTransactionIsolation(poolsIsolation);
      }
    } catch (SQLException e) {
      log.debug("The pool drops a broken connection", e);
    }
  }
}

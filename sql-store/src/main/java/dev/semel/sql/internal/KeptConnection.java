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
  private volatile @Nullable Connection kept;
  private volatile boolean mustReplace;

  KeptConnection(DataSource pool) {
    this.pool = pool;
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
    }
    return connection;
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
    } catch (SQLException e) {
      log.debug("The pool drops a broken connection", e);
    }
  }
}

package dev.semel.postgres.internal;

import static java.util.Collections.newSetFromMap;
import static java.util.Collections.synchronizedSet;

import dev.semel.internal.transaction.NetworkTimeout;
import dev.semel.sql.internal.Dialect;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps prepared statements off the server where a pooler, such as PgBouncer, stands between. It
 * may give each transaction another server connection, which does not have them.
 */
final class PoolerDetector {
  private static final Logger log = LoggerFactory.getLogger(PoolerDetector.class);

  private final Set<PGConnection> seen = synchronizedSet(newSetFromMap(new WeakHashMap<>()));
  private final AtomicBoolean mustWarn;

  /**
   * The store never changes the application's connections. So where it has a pool, a warning says
   * what to set.
   */
  PoolerDetector(boolean applicationHasPool) {
    mustWarn = new AtomicBoolean(applicationHasPool);
  }

  /** Comes before a transaction. It costs one round trip, the first time for each connection. */
  void adapt(Connection connection) throws SQLException {
    if (!connection.isWrapperFor(PGConnection.class)) {
      return;
    }
    PGConnection driver = connection.unwrap(PGConnection.class);
    if (driver.getPrepareThreshold() == 0 || seen.contains(driver)) {
      return;
    }
    if (isPooled(connection, driver)) {
      driver.setPrepareThreshold(0);
      if (mustWarn.getAndSet(false)) {
        log.warn(
            "PostgreSQL is behind a pooler. If that is in transaction mode and does not keep"
                + " prepared statements, as PgBouncer before 1.21, add prepareThreshold=0 to the"
                + " application's JDBC URL. Its statements and transactional runs fail otherwise.");
      }
    }
    if (!connection.getAutoCommit()) {
      connection.commit();
    }
    seen.add(driver);
  }

  /**
   * A pooler makes up the process id that it gives the driver, so that differs from the server's.
   */
  private static boolean isPooled(Connection connection, PGConnection driver) throws SQLException {
    try (var timeout = new NetworkTimeout(connection, Dialect.NETWORK_TIMEOUT);
        Statement statement = connection.createStatement();
        ResultSet server = statement.executeQuery("select pg_backend_pid()")) {
      return server.next() && server.getInt(1) != driver.getBackendPID();
    }
  }
}

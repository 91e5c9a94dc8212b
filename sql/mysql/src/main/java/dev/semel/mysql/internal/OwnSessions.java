package dev.semel.mysql.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.internal.transaction.DriverUrls;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Sets the sessions of the store's own connections up. They wait for a lock as briefly as the
 * server allows, and {@code sql_safe_updates}, which goes by a statement's plan, does not apply to
 * them.
 */
final class OwnSessions {
  private static final String SET_UP =
      "set session sql_safe_updates = 0, session lock_wait_timeout = 1, session"
          + " innodb_lock_wait_timeout = if(version() like '%MariaDB%', 0, 1)";
  private static final String RESET =
      "set session sql_safe_updates = default, session lock_wait_timeout = default, session"
          + " innodb_lock_wait_timeout = default";

  /** A driver that fails over begins a new session without a word, so it is set up again. */
  private static final long LASTS = SECONDS.toNanos(5);

  private final Map<Connection, Long> setUpAt = Collections.synchronizedMap(new WeakHashMap<>());

  void setUp(Connection connection) throws SQLException {
    Connection driver = connection.unwrap(Connection.class);
    Long last = setUpAt.get(driver);
    if (last == null || (System.nanoTime() - last > LASTS && !DriverUrls.sendsOnce(connection))) {
      execute(connection, SET_UP);
      setUpAt.put(driver, System.nanoTime());
    }
  }

  void reset(Connection connection) throws SQLException {
    setUpAt.remove(connection.unwrap(Connection.class));
    execute(connection, RESET);
  }

  private static void execute(Connection connection, String text) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(text);
    }
  }
}

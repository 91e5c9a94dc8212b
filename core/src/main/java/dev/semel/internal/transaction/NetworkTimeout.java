package dev.semel.internal.transaction;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Bounds the wait for a silent server, on a connection that belongs to the application. */
public final class NetworkTimeout implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(NetworkTimeout.class);

  private final Connection connection;
  private final int before;

  public NetworkTimeout(Connection connection, Duration limit) throws SQLException {
    this.connection = connection;
    before = connection.getNetworkTimeout();
    connection.setNetworkTimeout(
        Runnable::run, (int) Math.min(limit.toMillis(), Integer.MAX_VALUE));
  }

  @Override
  public void close() {
    try {
      connection.setNetworkTimeout(Runnable::run, before);
    } catch (SQLException e) {
      log.debug("The connection is closed, and needs no timeout", e);
    }
  }
}

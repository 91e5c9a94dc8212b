package dev.semel.postgres.internal;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * The pool for transactional runs on a store from a URL. It opens no connection before the first.
 */
final class RunsPool extends HikariDataSource {
  private final Poolers poolers;

  RunsPool(PostgresUrl url, Poolers poolers) {
    this.poolers = poolers;
    setDataSource(OwnPool.keepingItsLoginTimeout(url.server()));
    setMaximumPoolSize(url.poolSize());
    setConnectionTimeout(10_000);
  }

  @Override
  public Connection getConnection() throws SQLException {
    Connection connection = super.getConnection();
    try {
      poolers.adapt(connection);
      return connection;
    } catch (SQLException e) {
      try (connection) {
        throw e;
      }
    }
  }
}

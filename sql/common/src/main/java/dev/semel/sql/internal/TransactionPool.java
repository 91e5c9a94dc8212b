package dev.semel.sql.internal;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/**
 * The pool for transactional runs on a store from a URL. It opens no connection before the first
 * run.
 */
final class TransactionPool extends HikariDataSource {
  private final Dialect dialect;

  TransactionPool(Dialect dialect, DataSource server, int size) {
    this.dialect = dialect;
    setDataSource(OwnPool.keepingItsLoginTimeout(server));
    setMaximumPoolSize(size);
    setConnectionTimeout(10_000);
  }

  @Override
  public Connection getConnection() throws SQLException {
    Connection connection = super.getConnection();
    try {
      dialect.prepare(connection);
      return connection;
    } catch (SQLException e) {
      try (connection) {
        throw e;
      }
    }
  }
}

package dev.semel.sql.internal;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.slf4j.LoggerFactory;

/**
 * Where the store's own calls run. They never wait for the application's pool: its connections may
 * all be held by the very handlers and lock holders that the calls are for.
 */
interface Connections extends AutoCloseable {
  /** How many can be borrowed at a time. */
  int size();

  Connection borrow() throws SQLException;

  void giveBack(Connection connection, boolean broken);

  /** The next calls get new connections. */
  void replaceAll();

  @Override
  void close();

  /** Connections to the application's database, for which the store need not queue in its pool. */
  static Connections apartFrom(DataSource application, Dialect dialect) {
    try {
      if (application.isWrapperFor(HikariDataSource.class)) {
        return OwnPool.like(application.unwrap(HikariDataSource.class), dialect);
      }
      if (dialect.isUnpooled(application)) {
        return OwnPool.of(application, dialect);
      }
    } catch (SQLException e) {
      LoggerFactory.getLogger(Connections.class)
          .debug("The data source does not say what it wraps", e);
    }
    return new KeptConnection(application, dialect);
  }
}

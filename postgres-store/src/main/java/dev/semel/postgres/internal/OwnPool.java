package dev.semel.postgres.internal;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A small pool for the store's own calls. */
final class OwnPool implements Connections {
  private static final Logger log = LoggerFactory.getLogger(OwnPool.class);
  private static final int SIZE = 8;

  private final HikariDataSource pool;

  private OwnPool(HikariDataSource pool, int size) {
    this.pool = pool;
    pool.setPoolName("semel-" + Integer.toHexString(System.identityHashCode(pool)));
    pool.setRegisterMbeans(false);
    pool.setMaximumPoolSize(size);
    pool.setMinimumIdle(size == 1 ? 1 : 0);
    pool.setIdleTimeout(size == 1 ? 600_000 : 20_000);
    pool.setConnectionTimeout(2000);
    pool.setValidationTimeout(1000);
    pool.setInitializationFailTimeout(1);
    pool.setReadOnly(false);
  }

  static OwnPool of(DataSource server) {
    var pool = new HikariDataSource();
    pool.setDataSource(server);
    return new OwnPool(pool, SIZE);
  }

  /** It asks the application's pool for the password each time, as that may rotate. */
  static OwnPool like(HikariDataSource application) {
    var pool =
        new HikariDataSource() {
          @Override
          public com.zaxxer.hikari.util.Credentials getCredentials() {
            return com.zaxxer.hikari.util.Credentials.of(
                application.getUsername(), application.getPassword());
          }
        };
    application.copyStateTo(pool);
    // Until a pool has started, a size that was never set reads as -1.
    int size = application.getMaximumPoolSize();
    return new OwnPool(pool, size < 1 ? SIZE : Math.min(SIZE, size));
  }

  @Override
  public int size() {
    return pool.getMaximumPoolSize();
  }

  @Override
  public Connection borrow() throws SQLException {
    return pool.getConnection();
  }

  @Override
  public void giveBack(Connection connection, boolean broken) {
    try {
      connection.close();
    } catch (SQLException e) {
      log.debug("The pool drops a broken connection", e);
    }
    if (broken && pool.getHikariPoolMXBean() != null) {
      // What broke this one has most likely broken the idle ones too.
      pool.getHikariPoolMXBean().softEvictConnections();
    }
  }

  @Override
  public void close() {
    pool.close();
  }
}

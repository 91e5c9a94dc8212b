package dev.semel.sql.internal;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import com.zaxxer.hikari.util.DriverDataSource;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A small pool for the store's own calls. */
final class OwnPool implements Connections {
  private static final Logger log = LoggerFactory.getLogger(OwnPool.class);
  private static final int SIZE = 8;

  private final HikariDataSource pool;

  private OwnPool(HikariDataSource pool, int size, Dialect dialect) {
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
    if (dialect.usesAutoCommit()) {
      pool.setAutoCommit(true);
      pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
    }
  }

  static OwnPool of(DataSource server, Dialect dialect) {
    var pool = new HikariDataSource();
    pool.setDataSource(keepingItsLoginTimeout(server));
    return new OwnPool(pool, SIZE, dialect);
  }

  static OwnPool like(HikariDataSource application, Dialect dialect) {
    var pool = new WithCredentialsOf(application);
    application.copyStateTo(pool);
    if (application.getDataSource() != null) {
      pool.setDataSource(keepingItsLoginTimeout(application.getDataSource()));
    } else if (application.getDataSourceClassName() == null && application.getJdbcUrl() != null) {
      pool.setDataSource(keepingItsLoginTimeout(driverOf(application, dialect)));
    }
    // Until a pool has started, a size that was never set reads as -1.
    int size = application.getMaximumPoolSize();
    return new OwnPool(pool, size < 1 ? SIZE : Math.min(SIZE, size), dialect);
  }

  /**
   * Wraps a source so that HikariCP cannot set its login timeout. The source may be the
   * application's own, and for a URL the timeout is that of {@code DriverManager}, which the whole
   * JVM shares.
   */
  static DataSource keepingItsLoginTimeout(DataSource source) {
    return (DataSource)
        Proxy.newProxyInstance(
            OwnPool.class.getClassLoader(),
            new Class<?>[] {DataSource.class},
            (proxy, method, arguments) -> {
              try {
                return method.getName().equals("setLoginTimeout")
                    ? null
                    : method.invoke(source, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  private static DataSource driverOf(HikariDataSource application, Dialect dialect) {
    var options = new Properties();
    options.putAll(dialect.driverDefaults(application.getJdbcUrl()));
    options.putAll(application.getDataSourceProperties());
    return new DriverDataSource(
        application.getJdbcUrl(),
        application.getDriverClassName(),
        options,
        null,
        application.getPassword());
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
    if (broken) {
      // What broke this one has most likely broken the idle ones too.
      replaceAll();
    }
    try {
      connection.close();
    } catch (SQLException e) {
      log.debug("The pool drops a broken connection", e);
    }
  }

  @Override
  public void replaceAll() {
    replaceAll(pool);
  }

  /** A connection that is in use is replaced once it has been given back. */
  static void replaceAll(HikariDataSource pool) {
    if (pool.getHikariPoolMXBean() != null) {
      pool.getHikariPoolMXBean().softEvictConnections();
    }
  }

  @Override
  public void close() {
    pool.close();
  }

  /**
   * Reads the credentials from the application's pool for each new connection, as passwords rotate.
   * HikariCP's releases differ in which of these methods they call.
   */
  private static final class WithCredentialsOf extends HikariDataSource {
    private final HikariDataSource application;

    WithCredentialsOf(HikariDataSource application) {
      this.application = application;
    }

    @Override
    public Credentials getCredentials() {
      return application.getCredentials();
    }

    @Override
    public String getUsername() {
      return application.getUsername();
    }

    @Override
    public String getPassword() {
      return application.getPassword();
    }
  }
}

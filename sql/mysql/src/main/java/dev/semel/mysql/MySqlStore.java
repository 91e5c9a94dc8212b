package dev.semel.mysql;

import static java.util.Objects.requireNonNull;

import dev.semel.mysql.internal.MySqlDialect;
import dev.semel.store.Store;
import javax.sql.DataSource;

/**
 * Opens stores in MySQL 8 or later, or MariaDB 10.6 or later. The application brings the driver:
 * MySQL's or MariaDB's, for either server. No method waits for the server.
 *
 * <p>A store makes its own calls on connections apart from the application's, so that a busy pool
 * cannot let a lease lapse. Only transactions with the application's writes use its pool.
 */
public final class MySqlStore {
  private MySqlStore() {}

  /**
   * A store with a pool of its own.
   *
   * @param url such as {@code jdbc:mysql://host:3306/shop?user=shop&password=secret}, or the same
   *     with {@code jdbc:mariadb}. Besides the driver's options it takes {@code createSchema}
   *     (default true) and {@code poolSize} (default 10), which bounds the transactional runs at a
   *     time.
   * @throws IllegalArgumentException if the URL is wrong, or neither driver is on the class path
   */
  public static Store open(String url) {
    return MySqlDialect.open(url);
  }

  /** A store in the application's database, with the defaults of {@link #builder}. */
  public static Store using(DataSource dataSource) {
    return builder(dataSource).build();
  }

  /**
   * Starts a store in the application's database. The data source stays open. The store copies the
   * settings of a HikariCP pool for up to 8 connections, and of any other pool it keeps one.
   */
  public static Builder builder(DataSource dataSource) {
    return new Builder(requireNonNull(dataSource));
  }

  /** The options of a store on a data source. */
  public static final class Builder {
    private final DataSource dataSource;
    private boolean createSchema = true;

    private Builder(DataSource dataSource) {
      this.dataSource = dataSource;
    }

    /** Whether to create the tables if they are missing. Default: true. */
    public Builder createSchema(boolean create) {
      createSchema = create;
      return this;
    }

    /** Makes the store, which the application must close. */
    public Store build() {
      return MySqlDialect.using(dataSource, createSchema);
    }
  }
}

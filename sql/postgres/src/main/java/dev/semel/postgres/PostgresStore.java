package dev.semel.postgres;

import static java.util.Objects.requireNonNull;

import dev.semel.postgres.internal.PostgresDialect;
import dev.semel.store.Store;
import javax.sql.DataSource;

/**
 * Opens stores in PostgreSQL 15 or later. No method waits for the server.
 *
 * <p>A store makes its own calls on connections apart from the application's, so that a busy pool
 * cannot let a lease lapse. Only transactional runs use the application's pool.
 */
public final class PostgresStore {
  private PostgresStore() {}

  /**
   * A store with a pool of its own.
   *
   * @param url such as {@code jdbc:postgresql://host:5432/shop?user=shop&password=secret}. Besides
   *     the driver's options it takes {@code createSchema} (default true) and {@code poolSize}
   *     (default 10), which bounds the transactional runs at a time.
   * @throws IllegalArgumentException if the URL is wrong
   */
  public static Store open(String url) {
    return PostgresDialect.open(url);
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

    /** Whether to create the table if it is missing. Default: true. */
    public Builder createSchema(boolean create) {
      createSchema = create;
      return this;
    }

    /** Makes the store, which the application must close. */
    public Store build() {
      return PostgresDialect.using(dataSource, createSchema);
    }
  }
}

package dev.semel.it;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.mysql.MySqlStore;
import dev.semel.postgres.PostgresStore;
import dev.semel.store.Store;

/** Opens whichever SQL store a URL is for. */
public final class SqlStores {
  private SqlStores() {}

  public static Store open(String url) {
    return isPostgres(url) ? PostgresStore.open(url) : MySqlStore.open(url);
  }

  public static Store using(HikariDataSource pool) {
    return isPostgres(pool.getJdbcUrl()) ? PostgresStore.using(pool) : MySqlStore.using(pool);
  }

  private static boolean isPostgres(String url) {
    return url.startsWith("jdbc:postgresql");
  }
}

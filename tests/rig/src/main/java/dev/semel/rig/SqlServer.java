package dev.semel.rig;

import java.util.List;
import java.util.Locale;

/** The SQL servers, for a test that runs on each. */
public enum SqlServer {
  POSTGRES,
  /** MariaDB, unless {@link MySqlServer} is told otherwise. */
  MYSQL;

  /** Both, unless the system property {@code sql} names one. */
  public static List<SqlServer> chosen() {
    String only = System.getProperty("sql");
    return only == null ? List.of(values()) : List.of(valueOf(only.toUpperCase(Locale.ROOT)));
  }

  /** A new database on the server that this JVM's tests share. */
  public Database newDatabase(String... setUp) {
    return this == POSTGRES
        ? PostgresServer.shared().newDatabase(setUp)
        : MySqlServer.shared().newDatabase(setUp);
  }

  /** Picks what is spelt differently on the two. */
  public <T> T choose(T onPostgres, T onMySql) {
    return this == POSTGRES ? onPostgres : onMySql;
  }
}

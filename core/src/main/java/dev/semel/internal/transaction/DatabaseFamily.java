package dev.semel.internal.transaction;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;

/** The kinds of database whose SQL or transactions Semel tells apart. */
public enum DatabaseFamily {
  POSTGRESQL,
  /** MySQL and MariaDB. */
  MYSQL,
  OTHER;

  /** The drivers know this without a round trip. */
  public static DatabaseFamily of(Connection connection) throws SQLException {
    return named(connection.getMetaData().getDatabaseProductName());
  }

  /** Goes by a driver's name for the product, or by the scheme of a JDBC URL. */
  public static DatabaseFamily named(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    if (lower.contains("postgres") || lower.contains("enterprisedb")) {
      return POSTGRESQL;
    }
    return lower.contains("mysql") || lower.contains("mariadb") ? MYSQL : OTHER;
  }
}

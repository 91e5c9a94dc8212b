package dev.semel.internal.transaction;

import java.sql.Connection;
import java.sql.SQLException;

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
    if (name.matches("(?i).*(postgres|enterprisedb).*")) {
      return POSTGRESQL;
    }
    return name.matches("(?i).*(mysql|mariadb).*") ? MYSQL : OTHER;
  }
}

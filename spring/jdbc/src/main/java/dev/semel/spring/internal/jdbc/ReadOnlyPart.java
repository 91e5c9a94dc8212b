package dev.semel.spring.internal.jdbc;

import dev.semel.internal.transaction.DatabaseFamily;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.stream.Stream;

/** A part of a writing transaction in which a write fails. */
interface ReadOnlyPart {
  void end() throws SQLException;

  static ReadOnlyPart begin(Connection connection) throws SQLException {
    if (DatabaseFamily.of(connection) != DatabaseFamily.MYSQL) {
      // PostgreSQL allows writes again once the savepoint is gone.
      execute(connection, "savepoint semel_read_only; set transaction read only");
      return () ->
          execute(
              connection,
              "rollback to savepoint semel_read_only; release savepoint semel_read_only");
    }
    // MySQL cannot make an open transaction read-only, so the failure comes at the end.
    long before = countWrites(connection);
    return () -> {
      if (countWrites(connection) != before && enforcesReadOnly(connection.getMetaData())) {
        throw new SQLException(
            "A service with readOnly has written to the database, so the transaction is rolled"
                + " back",
            "25006");
      }
    };
  }

  /**
   * With some releases of MariaDB's driver a read-only service may write, with or without Semel.
   */
  private static boolean enforcesReadOnly(DatabaseMetaData database) throws SQLException {
    String url = database.getURL();
    return !database.getDriverName().contains("MariaDB")
        || Stream.of(DriverManager.getDriver(url).getPropertyInfo(url, new Properties()))
            .anyMatch(
                option ->
                    option.name.equals("readOnlyPropagatesToServer")
                        && "true".equals(option.value));
  }

  private static long countWrites(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet counts =
            statement.executeQuery(
                "show session status where variable_name in ('Com_insert', 'Com_insert_select',"
                    + " 'Com_update', 'Com_update_multi', 'Com_delete', 'Com_delete_multi',"
                    + " 'Com_replace', 'Com_replace_select', 'Com_load')")) {
      long writes = 0;
      while (counts.next()) {
        writes += counts.getLong(2);
      }
      return writes;
    }
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}

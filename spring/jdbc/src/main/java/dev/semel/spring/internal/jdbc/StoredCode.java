package dev.semel.spring.internal.jdbc;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.Set;

/**
 * The views, functions and procedures of a MySQL database, which read tables that a statement's
 * text does not name. The server is asked at the first need.
 */
final class StoredCode {
  private static final String NAMES =
      """
      select lower(table_name), is_updatable from information_schema.views where table_schema = database()
      union all
      select lower(routine_name), 'NO' from information_schema.routines where routine_schema = database()
      """;

  private final Set<String> all = new HashSet<>();

  /** All but the views that the server merges into their query, with its locking clause. */
  private final Set<String> beyondLocks = new HashSet<>();

  private final Connection connection;
  private boolean loaded;

  StoredCode(Connection connection) {
    this.connection = connection;
  }

  boolean isUsedBy(SqlText sql) throws SQLException {
    load();
    return sql.mentionsAny(all);
  }

  boolean readsSnapshotFor(SqlText sql) throws SQLException {
    load();
    return sql.mentionsAny(beyondLocks);
  }

  private void load() throws SQLException {
    if (loaded) {
      return;
    }
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(NAMES)) {
      while (rows.next()) {
        all.add(rows.getString(1));
        if (!"YES".equals(rows.getString(2))) {
          beyondLocks.add(rows.getString(1));
        }
      }
    }
    loaded = true;
  }
}

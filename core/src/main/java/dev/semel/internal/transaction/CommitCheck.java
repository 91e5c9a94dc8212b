package dev.semel.internal.transaction;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Shows, just before a commit, that it will save all that was written. Work may have caught a
 * failure that doomed or ended its transaction, and a driver reports that commit as a success.
 */
interface CommitCheck {
  void requireIntact() throws SQLException;

  /** Call this before the work. */
  static CommitCheck begin(Connection connection) throws SQLException {
    if (DatabaseFamily.of(connection) != DatabaseFamily.MYSQL) {
      // PostgreSQL refuses any statement in a doomed transaction.
      return connection::setSavepoint;
    }
    // MySQL rolls back at a deadlock and carries on in a new transaction, without the savepoint.
    execute(connection, "savepoint semel_work");
    return () -> {
      try {
        execute(connection, "release savepoint semel_work");
      } catch (SQLException e) {
        throw SqlStates.isMissingSavepoint(e)
            ? new SQLException(
                "The transaction ended before its work did: at a deadlock that the work caught,"
                    + " which undid what came before, or at DDL, which committed it",
                SqlStates.ABORTED,
                e)
            : e;
      }
    };
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}

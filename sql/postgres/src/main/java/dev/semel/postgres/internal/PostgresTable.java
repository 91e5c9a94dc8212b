package dev.semel.postgres.internal;

import dev.semel.internal.transaction.SqlStates;
import dev.semel.sql.internal.RecordTable;
import dev.semel.store.StoreException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Finds, creates and checks the table in PostgreSQL. */
final class PostgresTable implements RecordTable {
  /** An advisory lock. Without it, nodes that start together collide in the catalogue. */
  private static final long CREATING = 0x73656D656CL;

  private static final String EXISTS =
      "select exists (select from pg_class c join pg_namespace n on n.oid = c.relnamespace where"
          + " c.relname = 'semel_record' and n.nspname = any (current_schemas(false)))";
  private static final String MISSING_RIGHTS =
      """
      select string_agg(r, ', '), quote_ident(current_user)
      from unnest(array['select', 'insert', 'update', 'delete']) r
      where not has_table_privilege('%s', r)\
      """;

  private final boolean create;
  private final Home home;

  PostgresTable(boolean create, Home home) {
    this.home = home;
    this.create = create;
  }

  @Override
  public String script() {
    return "dev/semel/postgres/migration/R__semel_1_record.sql";
  }

  @Override
  public String expectedPlace() {
    return "on the search path";
  }

  @Override
  public void lock(Statement statement) throws SQLException {

    statement.execute("set transaction isolation level read committed");
    statement.execute("set local lock_timeout = '4s'");
    statement.execute("select pg_advisory_xact_lock(" + CREATING + ")");
  }

  @Override
  public boolean exists(Statement statement) throws SQLException {
    try (ResultSet found = statement.executeQuery(EXISTS)) {
      return found.next() && found.getBoolean(1);
    }
  }

  @Override
  public boolean isCreateDenied(SQLException failure) {
    return SqlStates.of(failure).matches("42501|3F000");
  }

  @Override
  public void verify(Statement statement) throws SQLException {
    requireRights(statement, "semel_record");
    home.learn(statement);
    requireUniqueKeys(statement);
    Migration.require(statement, create);
    requireRights(statement, "semel_unsettled", "semel_step");
  }

  private static void requireRights(Statement statement, String... tables) throws SQLException {
    List<String> grants = new ArrayList<>();
    for (String table : tables) {
      try (ResultSet missing = statement.executeQuery(MISSING_RIGHTS.formatted(table))) {
        if (missing.next() && missing.getString(1) != null) {
          grants.add(
              "grant " + missing.getString(1) + " on " + table + " to " + missing.getString(2));
        }
      }
    }
    if (!grants.isEmpty()) {
      throw misconfigured("a right is missing. Run: " + String.join("; ", grants));
    }
  }

  private static void requireUniqueKeys(Statement statement) throws SQLException {
    try {
      statement.execute(
          "explain insert into semel_record (namespace, reference) values ('', '') on conflict"
              + " (namespace, reference) do nothing");
    } catch (SQLException e) {
      if (!SqlStates.of(e).equals("42P10")) {
        throw e;
      }
      throw misconfigured(
          "the table semel_record needs the primary key (namespace, reference), with no other"
              + " column. So partition it by one of those two, if at all.");
    }
  }

  private static StoreException misconfigured(String message) {
    return new StoreException(StoreException.Kind.MISCONFIGURED, message);
  }
}

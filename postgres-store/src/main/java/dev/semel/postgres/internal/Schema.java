package dev.semel.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.internal.transaction.SqlStates;
import dev.semel.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Sees to it that the table is there, on the first connection that works. */
final class Schema {
  private static final String RESOURCE = "dev/semel/postgres/migration/V1__semel_record.sql";

  /** An advisory lock. Without it, nodes that start together collide in the catalogue. */
  private static final long CREATING = 0x73656D656CL;

  private static final String EXISTS =
      "select exists (select from pg_class c join pg_namespace n on n.oid = c.relnamespace where"
          + " c.relname = 'semel_record' and n.nspname = any (current_schemas(false)))";
  private static final String MISSING_RIGHTS =
      """
      select string_agg(r, ', '), quote_ident(current_user)
      from unnest(array['select', 'insert', 'update', 'delete']) r
      where not has_table_privilege('semel_record', r)\
      """;

  private final boolean create;
  private volatile boolean ready;

  Schema(boolean create) {
    this.create = create;
  }

  boolean isReady() {
    return ready;
  }

  /** Comes before any other call on a connection, which another driver may not support. */
  void requirePostgres(Connection connection) throws SQLException {
    if (ready) {
      return;
    }
    DatabaseMetaData database = connection.getMetaData();
    if (!database.getDatabaseProductName().matches("(?i).*(postgres|enterprisedb).*")) {
      throw misconfigured(
          "the data source leads to "
              + database.getDatabaseProductName()
              + " "
              + database.getDatabaseProductVersion()
              + ", and this store needs PostgreSQL. Give it a PostgreSQL database, or set 'store'"
              + " to a Redis URL, or for tests and a single JVM to 'memory'.");
    }
  }

  void ensure(Connection connection) throws SQLException {
    if (ready) {
      return;
    }
    try (Statement statement = connection.createStatement()) {
      statement.execute("set transaction isolation level read committed");
      statement.execute("select pg_advisory_xact_lock(" + CREATING + ")");
      if (!exists(statement)) {
        create(statement);
      }
      try (ResultSet missing = statement.executeQuery(MISSING_RIGHTS)) {
        if (missing.next() && missing.getString(1) != null) {
          throw misconfigured(
              "a right is missing. Run: grant "
                  + missing.getString(1)
                  + " on semel_record to "
                  + missing.getString(2));
        }
      }
      requireUniqueKeys(statement);
    }
    connection.commit();
    ready = true;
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

  private static boolean exists(Statement statement) throws SQLException {
    try (ResultSet found = statement.executeQuery(EXISTS)) {
      return found.next() && found.getBoolean(1);
    }
  }

  private void create(Statement statement) throws SQLException {
    String cure = "run " + RESOURCE + " from the semel-postgres-store jar";
    if (!create) {
      throw misconfigured(
          "the table semel_record is not on the search path. Leave createSchema on, or " + cure);
    }
    try (InputStream script = requireNonNull(Schema.class.getResourceAsStream("/" + RESOURCE))) {
      statement.execute(new String(script.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (SQLException e) {
      if (!SqlStates.of(e).matches("42501|3F000")) {
        throw e;
      }
      throw misconfigured(
          "the table semel_record is missing, and this user may not create it. Grant create on the"
              + " schema, or as its owner "
              + cure);
    }
  }

  private static StoreException misconfigured(String message) {
    return new StoreException(StoreException.Kind.MISCONFIGURED, message);
  }
}

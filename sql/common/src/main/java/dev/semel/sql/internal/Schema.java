package dev.semel.sql.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.internal.transaction.DatabaseFamily;
import dev.semel.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Checks the database and its table, and creates that if need be, on the first connection that
 * works.
 */
final class Schema {
  private final Dialect dialect;
  private final RecordTable table;
  private final boolean create;
  private volatile boolean ready;

  Schema(Dialect dialect, boolean create) {
    this.dialect = dialect;
    table = dialect.table();
    this.create = create;
  }

  boolean isReady() {
    return ready;
  }

  /**
   * Call this first on a connection. Another database's driver may fail on any other call, with a
   * message that hides the cause.
   */
  void requireRightDatabase(Connection connection) throws SQLException {
    if (ready) {
      return;
    }
    DatabaseMetaData database = connection.getMetaData();
    if (!dialect.accepts(database.getDatabaseProductName())) {
      throw misconfigured(
          "the data source leads to "
              + database.getDatabaseProductName()
              + " "
              + database.getDatabaseProductVersion()
              + ", and this store needs "
              + dialect.product()
              + ". Give it a "
              + dialect.product()
              + " database, or set 'store'"
              + " to a Redis URL, or for tests and a single JVM to 'memory'."
              + otherStoreFor(database.getDatabaseProductName()));
    }
  }

  void ensure(Connection connection) throws SQLException {
    if (ready) {
      return;
    }
    try (Statement statement = connection.createStatement()) {
      table.lock(statement);
      if (!table.exists(statement)) {
        create(statement);
      }
      table.verify(statement);
    }
    if (!connection.getAutoCommit()) {
      connection.commit();
    }

    ready = true;
  }

  private void create(Statement statement) throws SQLException {
    String cure = "run " + table.script() + " from the semel-" + dialect.id() + "-store jar";
    if (!create) {
      throw misconfigured(
          "the table semel_record is not "
              + table.expectedPlace()
              + ". Leave createSchema on, or "
              + cure);
    }
    try (InputStream script =
        requireNonNull(table.getClass().getResourceAsStream("/" + table.script()))) {
      table.run(statement, new String(script.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (SQLException e) {
      if (!table.isCreateDenied(e)) {
        throw e;
      }
      throw misconfigured(
          "the table semel_record is missing, and this user may not create it. Grant create on the"
              + " schema, or as its owner "
              + cure);
    }
  }

  private static String otherStoreFor(String product) {
    return switch (DatabaseFamily.named(product)) {
      case POSTGRESQL -> " The store for PostgreSQL is dev.semel:semel-postgres-store.";
      case MYSQL -> " The store for MySQL and MariaDB is dev.semel:semel-mysql-store.";
      case OTHER -> "";
    };
  }

  private static StoreException misconfigured(String message) {
    return new StoreException(StoreException.Kind.MISCONFIGURED, message);
  }
}

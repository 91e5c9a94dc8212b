package dev.semel.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.internal.transaction.SqlStates;
import dev.semel.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the second migration where it may, and knows how much of it this user has. Without it the
 * store keeps records, but no list and no steps.
 */
final class Migration {
  static final String SCRIPT = "dev/semel/postgres/migration/V2__semel_recovery.sql";

  private static final Logger log = LoggerFactory.getLogger(Migration.class);
  private static final String CURE =
      "As the owner of semel_record, run " + SCRIPT + " from the semel-postgres-store jar";
  private static final String GRANT =
      "grant select, insert, update, delete on semel_unsettled, semel_step to ";

  /** The script's last statement, which builds the index while writes wait, begins here. */
  private static final String INDEX_PART = "-- The index that finds lost runs.";

  private static final String INSPECT =
      """
      select to_regclass('semel_unsettled') is not null and to_regclass('semel_step') is not null,
        (select bool_and(coalesce(has_table_privilege(to_regclass(t), r), false))
          from unnest(array['semel_unsettled', 'semel_step']) t,
            unnest(array['select', 'insert', 'update', 'delete']) r),
        exists (select from pg_index
          where indexrelid = to_regclass('semel_record_unfinished') and indisvalid),
        pg_has_role(relowner, 'usage') and has_schema_privilege(relnamespace, 'create')
          and not current_setting('transaction_read_only')::boolean,
        quote_ident(current_user)
      from pg_class where oid = 'semel_record'::regclass\
      """;

  /** The new tables go beside the first, wherever that is on the search path. */
  private static final String USE_ITS_SCHEMA =
      "select set_config('search_path', relnamespace::regnamespace::text, true) from pg_class where"
          + " oid = 'semel_record'::regclass";

  /** A call that can do with the new tables or without them. */
  interface Call<T> {
    T run(boolean withTables) throws SQLException;
  }

  private record Found(
      boolean tables, boolean rights, boolean index, boolean mayCreate, String user) {}

  private final boolean create;
  private final IndexBuild indexBuild;
  private volatile Found found = new Found(false, false, false, false, "");

  Migration(boolean create, DataSource database) {
    this.create = create;
    indexBuild = new IndexBuild(database);
  }

  /** Looks at the database, and adds what it lacks if that is allowed. */
  void refresh(Connection connection) throws SQLException {
    Found now = inspect(connection);
    if (create && now.mayCreate() && !(now.tables() && now.index())) {
      if (!now.tables()) {
        apply(connection);
        now = inspect(connection);
      }
      if (now.tables() && !now.index()) {
        indexBuild.start();
      }
    }
    found = now;
  }

  /**
   * Makes a call by what was last seen, and again if the tables or their rights have gone since.
   */
  <T> T adapt(Connection connection, Call<T> call) throws SQLException {
    if (!found.rights()) {
      return call.run(false);
    }
    try {
      return call.run(true);
    } catch (SQLException e) {
      if (!SqlStates.of(e).matches("42501|42P01")) {
        throw e;
      }
      connection.rollback();
      refresh(connection);
      return call.run(found.rights());
    }
  }

  /** The same for a call that should see at once that somebody has run the migration. */
  <T> T prefer(Connection connection, Call<T> call) throws SQLException {
    if (!found.rights()) {
      refresh(connection);
    }
    return adapt(connection, call);
  }

  /** Makes a call that needs the tables, or names what is missing. */
  <T> T require(Connection connection, Statements sql, Statements.Reader<T> reader)
      throws SQLException {
    return prefer(
        connection,
        withTables -> {
          requireTables(withTables);
          return sql.run(connection, reader);
        });
  }

  void requireTables(boolean withTables) {
    if (withTables) {
      return;
    }
    Found now = found;
    throw misconfigured(
        now.tables()
            ? "the list of unsettled runs and steps need rights on the tables of "
                + SCRIPT
                + ". Run: "
                + GRANT
                + now.user()
            : "the list of unsettled runs and steps need the tables semel_unsettled and semel_step."
                + " "
                + CURE
                + ", and then: "
                + GRANT
                + now.user());
  }

  /** Without the index, each search for lost runs would read the whole table. */
  void requireIndex(Connection connection) throws SQLException {
    if (found.rights() && found.index()) {
      return;
    }
    refresh(connection);
    Found now = found;
    requireTables(now.rights());
    if (now.index()) {
      return;
    }
    String needed = "lost runs are found by the index semel_record_unfinished, which ";
    if (!create || !now.mayCreate()) {
      throw misconfigured(needed + "is missing or not valid. " + CURE);
    }
    @Nullable String failure = indexBuild.failure();
    throw failure == null
        ? new StoreException(StoreException.Kind.REFUSED, needed + "is still being built")
        : misconfigured(needed + "could not be built (" + failure + "). " + CURE);
  }

  private static Found inspect(Connection connection) throws SQLException {
    return Statements.begin()
        .add(INSPECT)
        .commit()
        .run(
            connection,
            results -> {
              ResultSet row = results.next();
              return new Found(
                  row.next() && row.getBoolean(1),
                  row.getBoolean(2),
                  row.getBoolean(3),
                  row.getBoolean(4),
                  row.getString(5));
            });
  }

  /**
   * Creates the tables, which takes no lock on {@code semel_record}, and the index if that is
   * quick.
   */
  private static void apply(Connection connection) throws SQLException {
    String script = script();
    try (Statement statement = connection.createStatement()) {
      PostgresTable.takeTurn(statement);
      statement.execute(USE_ITS_SCHEMA);
      statement.execute(script.substring(0, script.indexOf(INDEX_PART)));
      IndexBuild.atOnceIfSmall(statement);
      connection.commit();
    } catch (SQLException e) {
      if (SqlStates.isDisconnect(e)) {
        throw e;
      }
      connection.rollback();
      log.debug("The second migration failed. The calls that need it say so.", e);
    }
  }

  private static String script() {
    try (InputStream script = requireNonNull(Migration.class.getResourceAsStream("/" + SCRIPT))) {
      return new String(script.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static StoreException misconfigured(String message) {
    return new StoreException(StoreException.Kind.MISCONFIGURED, "PostgreSQL: " + message);
  }
}

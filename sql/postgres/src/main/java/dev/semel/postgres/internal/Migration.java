package dev.semel.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Applies the second migration, which adds the list and steps to {@code semel_record}, or says what
 * to run. It works in the transaction that has checked that table.
 */
final class Migration {
  private static final String SCRIPT = "dev/semel/postgres/migration/R__semel_2_recovery.sql";
  private static final String INDEX = "semel_record_unfinished";
  private static final String COLUMNS = " (namespace, lease_ends_at) where " + Fragments.UNLISTED;

  /** Claims wait while the script builds the index, which up to this size takes a moment. */
  private static final long LARGEST_TABLE = 32 << 20;

  private static final String INSPECT =
      """
      select
        to_regclass('semel_unsettled') is not null and to_regclass('semel_step') is not null,
        (select indisvalid from pg_index where indexrelid = to_regclass('%s')),
        pg_has_role(relowner, 'usage') and has_schema_privilege(relnamespace, 'create'),
        greatest(pg_relation_size(oid), (select sum(pg_relation_size(relid)) from pg_partition_tree(oid))),
        relkind = 'p'
      from pg_class where oid = 'semel_record'::regclass\
      """
          .formatted(INDEX);

  /** The new tables go beside the first, wherever that is on the search path. */
  private static final String USE_ITS_SCHEMA =
      "select set_config('search_path', relnamespace::regnamespace::text, true) from pg_class where"
          + " oid = 'semel_record'::regclass";

  /**
   * What the database has.
   *
   * @param indexIsValid null if there is no index
   */
  private record Found(
      boolean tables,
      @Nullable Boolean indexIsValid,
      boolean mayCreate,
      long bytes,
      boolean partitioned) {}

  private Migration() {}

  static void require(Statement statement, boolean create) throws SQLException {
    Found found = inspect(statement);
    if (Boolean.FALSE.equals(found.indexIsValid())) {
      throw misconfigured(
          "the index "
              + INDEX
              + " is not valid. Let its build end. If that has failed, run: drop index "
              + INDEX
              + "; "
              + build(found));
    }
    if (found.indexIsValid() == null && found.bytes() > LARGEST_TABLE) {
      throw misconfigured(
          "semel_record lacks an index, and is too large to get it while claims wait. As its owner,"
              + " outside a transaction, run: "
              + build(found));
    }
    if (found.tables() && found.indexIsValid() != null) {
      return;
    }
    if (!create || !found.mayCreate()) {
      throw misconfigured(
          "the database lacks the second migration. As the owner of semel_record, run "
              + SCRIPT
              + " from the semel-postgres-store jar");
    }
    statement.execute(USE_ITS_SCHEMA);
    statement.execute(script());
  }

  /** PostgreSQL builds no index concurrently on a partitioned table, but adopts its partitions'. */
  private static String build(Found found) {
    return found.partitioned()
        ? "create index concurrently on <each partition>"
            + COLUMNS
            + "; create index "
            + INDEX
            + " on semel_record"
            + COLUMNS
        : "create index concurrently " + INDEX + " on semel_record" + COLUMNS;
  }

  private static Found inspect(Statement statement) throws SQLException {
    try (ResultSet row = statement.executeQuery(INSPECT)) {
      return new Found(
          row.next() && row.getBoolean(1),
          row.getObject(2, Boolean.class),
          row.getBoolean(3),
          row.getLong(4),
          row.getBoolean(5));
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
    return new StoreException(StoreException.Kind.MISCONFIGURED, message);
  }
}

package dev.semel.concurrency;

import static java.util.Objects.requireNonNull;

import dev.semel.concurrency.internal.Refusals;
import dev.semel.internal.transaction.SqlStates;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a row of PostgreSQL, MySQL or MariaDB with its version, and changes it only if that version
 * still holds. The check and the change are one statement. Immutable.
 *
 * <p>Names are quoted, so they must be in the case that the catalogue has: lower, as a rule. Values
 * are bound with {@code setObject}. The id column must be unique.
 */
public final class VersionedTable {
  private final TableSql.Names names;

  /**
   * Makes a value of a row.
   *
   * @param <T> the type of the value
   */
  @FunctionalInterface
  public interface RowReader<T> {
    /** Reads the current row, which has all of the table's columns. */
    T read(ResultSet row) throws SQLException;
  }

  private VersionedTable(List<String> table, String idColumn, @Nullable String versionColumn) {
    names = new TableSql.Names(table, requireNonNull(idColumn), versionColumn);
  }

  /**
   * A table whose version is the system column {@code xmin}. That needs no schema change and sees
   * every writer, but changes at a dump and restore, and not between two updates in one
   * transaction. Only PostgreSQL has it: on MySQL and MariaDB each call throws {@link
   * java.sql.SQLFeatureNotSupportedException}.
   */
  public static VersionedTable onXmin(String table, String idColumn) {
    return new VersionedTable(List.of(table), idColumn, null);
  }

  /**
   * A table whose version is an integer column, which every other writer must raise too. Null
   * counts as 0.
   */
  public static VersionedTable onColumn(String table, String idColumn, String versionColumn) {
    return new VersionedTable(List.of(table), idColumn, requireNonNull(versionColumn));
  }

  /**
   * The same table in a schema. Default: the first on the search path that has it, or on MySQL the
   * connection's database.
   */
  public VersionedTable inSchema(String schema) {
    List<String> table = Stream.concat(Stream.of(schema), names.table().stream()).toList();
    return new VersionedTable(table, names.id(), names.version());
  }

  /** The row and its version. Empty if there is no such row. */
  public <T> Optional<Versioned<T>> read(Connection connection, Object id, RowReader<T> reader)
      throws SQLException {
    return TableSql.on(connection, names).read(id, reader);
  }

  /**
   * Sets columns if the row is still at the version that this code has read, and returns the new
   * one.
   *
   * @throws ConflictException if the row has changed
   * @throws RefusalException 404 {@code gone} if there is no such row
   */
  public String update(Connection connection, Object id, String version, Map<String, ?> values)
      throws SQLException {
    return change(connection, sql -> sql.updating(values), id, Expectation.of(version));
  }

  /**
   * Sets columns if the row is at a version that the client has named, and returns the new one.
   *
   * @throws RefusalException 412 with the current tag if the row has changed, or 404 {@code gone}
   */
  public String update(Connection connection, Object id, IfMatch condition, Map<String, ?> values)
      throws SQLException {
    return change(connection, sql -> sql.updating(values), id, Expectation.of(condition));
  }

  /** Deletes the row, and fails as {@link #update(Connection, Object, String, Map)} does. */
  public void delete(Connection connection, Object id, String version) throws SQLException {
    var unused = change(connection, TableSql::deleting, id, Expectation.of(version));
  }

  /** Deletes the row, and fails as {@link #update(Connection, Object, IfMatch, Map)} does. */
  public void delete(Connection connection, Object id, IfMatch condition) throws SQLException {
    var unused = change(connection, TableSql::deleting, id, Expectation.of(condition));
  }

  /** The versions that will do, or null for any; and the refusal for a row that is at another. */
  private record Expectation(
      @Nullable Set<String> versions, Function<String, RefusalException> refusal) {
    static Expectation of(String version) {
      return new Expectation(Set.of(version), current -> new ConflictException(null));
    }

    static Expectation of(IfMatch condition) {
      return new Expectation(
          condition.matchesAny() ? null : condition.versions(), condition::failure);
    }
  }

  private String change(
      Connection connection,
      Function<TableSql, TableSql.Change> change,
      Object id,
      Expectation expected)
      throws SQLException {
    TableSql sql = TableSql.on(connection, names);
    TableSql.Outcome outcome;
    try {
      outcome = sql.apply(change.apply(sql), id, expected.versions());
    } catch (SQLException e) {
      // Above READ COMMITTED this is how the server says that the row has changed.
      if (SqlStates.isConflict(e)) {
        throw new ConflictException(e);
      }
      throw e;
    }
    if (outcome instanceof TableSql.Missed missed) {
      throw missed.version().map(expected.refusal()).orElseGet(Refusals::gone);
    }
    return ((TableSql.Written) outcome).version();
  }
}

package dev.semel.concurrency;

import dev.semel.concurrency.internal.Refusals;
import dev.semel.internal.transaction.SqlStates;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads a PostgreSQL row with its version, and changes it only if that version still holds. The
 * check and the change are one statement. Immutable.
 *
 * <p>Names are quoted, so they must be in the case that the catalogue has: lower, as a rule. Values
 * are bound with {@code setObject}. The id column must be unique.
 */
public final class VersionedTable {
  static {
    VersionCheck.run();
  }

  private final String table;
  private final String idColumn;
  private final @Nullable String versionColumn;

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

  private VersionedTable(String table, String idColumn, @Nullable String versionColumn) {
    this.table = table;
    this.idColumn = idColumn;
    this.versionColumn = versionColumn;
  }

  /**
   * A table whose version is the system column {@code xmin}. That needs no schema change and sees
   * every writer, but changes at a dump and restore, and not between two updates in one
   * transaction.
   */
  public static VersionedTable onXmin(String table, String idColumn) {
    return new VersionedTable(quote(table), quote(idColumn), null);
  }

  /**
   * A table whose version is an integer column, which every other writer must raise too. Null
   * counts as 0.
   */
  public static VersionedTable onColumn(String table, String idColumn, String versionColumn) {
    return new VersionedTable(quote(table), quote(idColumn), quote(versionColumn));
  }

  /** The same table in a schema. Default: the first on the search path that has it. */
  public VersionedTable inSchema(String schema) {
    return new VersionedTable(quote(schema) + "." + table, idColumn, versionColumn);
  }

  /** The row and its version. Empty if there is no such row. */
  public <T> Optional<Versioned<T>> read(Connection connection, Object id, RowReader<T> reader)
      throws SQLException {
    String sql =
        "select *, "
            + version()
            + " as semel_version from "
            + table
            + " where "
            + idColumn
            + " = ?";
    return first(
        connection,
        sql,
        List.of(id),
        row -> new Versioned<>(reader.read(row), row.getString("semel_version")));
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
    return change(connection, updating(values), id, Expectation.of(version));
  }

  /**
   * Sets columns if the row is at a version that the client has named, and returns the new one.
   *
   * @throws RefusalException 412 with the current tag if the row has changed, or 404 {@code gone}
   */
  public String update(Connection connection, Object id, IfMatch condition, Map<String, ?> values)
      throws SQLException {
    return change(connection, updating(values), id, Expectation.of(condition));
  }

  /** Deletes the row, and fails as {@link #update(Connection, Object, String, Map)} does. */
  public void delete(Connection connection, Object id, String version) throws SQLException {
    var unused =
        change(
            connection, new Change("delete from " + table, List.of()), id, Expectation.of(version));
  }

  /** Deletes the row, and fails as {@link #update(Connection, Object, IfMatch, Map)} does. */
  public void delete(Connection connection, Object id, IfMatch condition) throws SQLException {
    var unused =
        change(
            connection,
            new Change("delete from " + table, List.of()),
            id,
            Expectation.of(condition));
  }

  private record Change(String sql, List<?> values) {}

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

  private Change updating(Map<String, ?> values) {
    if (values.isEmpty()) {
      throw new IllegalArgumentException("An update needs at least one column");
    }
    var assignments = new StringJoiner(", ");
    List<@Nullable Object> bound = new ArrayList<>();
    values.forEach(
        (column, value) -> {
          assignments.add(quote(column) + " = ?");
          bound.add(value);
        });
    if (versionColumn != null) {
      assignments.add(versionColumn + " = coalesce(" + versionColumn + ", 0) + 1");
    }
    return new Change("update " + table + " set " + assignments, bound);
  }

  /** Versions are compared as text, since a client's tag need not be a number. */
  private String change(Connection connection, Change change, Object id, Expectation expected)
      throws SQLException {
    List<Object> values = new ArrayList<>(change.values());
    values.add(id);
    String sql = change.sql() + " where " + idColumn + " = ?";
    if (expected.versions() != null) {
      sql += " and " + version() + " = any (?)";
      values.add(connection.createArrayOf("text", expected.versions().toArray()));
    }
    Optional<String> written;
    try {
      written = first(connection, sql + " returning " + version(), values, row -> row.getString(1));
    } catch (SQLException e) {
      // Above READ COMMITTED this is how the server says that the row has changed.
      if (SqlStates.isConflict(e)) {
        throw new ConflictException(e);
      }
      throw e;
    }
    if (written.isPresent()) {
      return written.get();
    }
    throw read(connection, id, row -> true)
        .map(Versioned::version)
        .map(expected.refusal())
        .orElseGet(Refusals::gone);
  }

  private String version() {
    return versionColumn == null ? "xmin::text" : "coalesce(" + versionColumn + ", 0)::text";
  }

  private static <T> Optional<T> first(
      Connection connection, String sql, List<Object> values, RowReader<T> reader)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.size(); i++) {
        statement.setObject(i + 1, values.get(i));
      }
      try (ResultSet rows = statement.executeQuery()) {
        return rows.next() ? Optional.of(reader.read(rows)) : Optional.empty();
      }
    }
  }

  private static String quote(String name) {
    return "\"" + name.replace("\"", "\"\"") + "\"";
  }
}

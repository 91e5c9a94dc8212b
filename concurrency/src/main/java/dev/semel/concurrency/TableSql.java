package dev.semel.concurrency;

import dev.semel.internal.transaction.DatabaseFamily;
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
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The statements of a {@link VersionedTable}, on one connection and in its database's SQL. */
abstract class TableSql {
  /**
   * @param table its schema, if one is given, and then its name
   * @param version null for {@code xmin}
   */
  record Names(List<String> table, String id, @Nullable String version) {}

  /** The start of an update or a delete, up to its condition. */
  record Change(String sql, List<?> values) {}

  /** How a change went. */
  sealed interface Outcome {}

  record Written(String version) implements Outcome {}

  /** The row is at this version, or gone. */
  record Missed(Optional<String> version) implements Outcome {}

  final Connection connection;
  final String table;
  final String idColumn;
  final @Nullable String versionColumn;
  private final String quote;

  TableSql(Connection connection, Names names, String quote) {
    this.connection = connection;
    this.quote = quote;
    table = names.table().stream().map(this::quoted).collect(Collectors.joining("."));
    idColumn = quoted(names.id());
    versionColumn = names.version() == null ? null : quoted(names.version());
  }

  static TableSql on(Connection connection, Names names) throws SQLException {
    return DatabaseFamily.of(connection) == DatabaseFamily.MYSQL
        ? new MySqlTableSql(connection, names)
        : new PostgresTableSql(connection, names);
  }

  /** The expression for a row's version. */
  abstract String version();

  /** Makes the change if the row is at one of the versions, or with null at any. */
  abstract Outcome apply(Change change, Object id, @Nullable Set<String> versions)
      throws SQLException;

  <T> Optional<Versioned<T>> read(Object id, VersionedTable.RowReader<T> reader)
      throws SQLException {
    return first(
        "select *, " + version() + " as semel_version from " + table + whereId(),
        List.of(id),
        row -> new Versioned<>(reader.read(row), row.getString("semel_version")));
  }

  Change updating(Map<String, ?> values) {
    if (values.isEmpty()) {
      throw new IllegalArgumentException("An update needs at least one column");
    }
    var assignments = new StringJoiner(", ");
    List<@Nullable Object> bound = new ArrayList<>();
    values.forEach(
        (column, value) -> {
          assignments.add(quoted(column) + " = ?");
          bound.add(value);
        });
    if (versionColumn != null) {
      assignments.add(versionColumn + " = coalesce(" + versionColumn + ", 0) + 1");
    }
    return new Change("update " + table + " set " + assignments, bound);
  }

  Change deleting() {
    return new Change("delete from " + table, List.of());
  }

  String whereId() {
    return " where " + idColumn + " = ?";
  }

  <T> Optional<T> first(String sql, List<Object> values, VersionedTable.RowReader<T> reader)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, values);
      try (ResultSet rows = statement.executeQuery()) {
        return rows.next() ? Optional.of(reader.read(rows)) : Optional.empty();
      }
    }
  }

  static void bind(PreparedStatement statement, List<Object> values) throws SQLException {
    for (int i = 0; i < values.size(); i++) {
      statement.setObject(i + 1, values.get(i));
    }
  }

  private String quoted(String name) {
    return quote + name.replace(quote, quote + quote) + quote;
  }
}

package dev.semel.concurrency;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * On MySQL and MariaDB an update returns no row, and a read after it might show another writer's
 * version. So a change is made from exactly one version, and the new one is the next.
 */
final class MySqlTableSql extends TableSql {
  MySqlTableSql(Connection connection, Names names) throws SQLException {
    super(connection, names, "`");
    if (versionColumn == null) {
      throw new SQLFeatureNotSupportedException(
          "VersionedTable.onXmin cannot work on MySQL or MariaDB, as only PostgreSQL has xmin. Add"
              + " an integer column to "
              + table
              + ", and use VersionedTable.onColumn.");
    }
  }

  @Override
  String version() {
    return "coalesce(" + versionColumn + ", 0)";
  }

  @Override
  Outcome apply(Change change, Object id, @Nullable Set<String> versions) throws SQLException {
    // The server would read a tag such as "1abc" as a number, so only one that is may be sent.
    Optional<String> from =
        versions == null || versions.size() != 1
            ? Optional.empty()
            : versions.stream().filter(tag -> tag.matches("0|-?[1-9]\\d{0,19}")).findAny();
    while (from.isEmpty() || !changes(change, id, from.get())) {
      Optional<String> tried = from;
      // A plain read would give the version in the transaction's snapshot.
      from =
          first(
              "select " + version() + " from " + table + whereId() + " for update",
              List.of(id),
              row -> row.getString(1));
      if (from.isEmpty()
          || from.equals(tried)
          || (versions != null && !versions.contains(from.get()))) {
        return new Missed(from);
      }
    }
    return new Written(new BigDecimal(from.get()).add(BigDecimal.ONE).toPlainString());
  }

  private boolean changes(Change change, Object id, String from) throws SQLException {
    List<Object> values = new ArrayList<>(change.values());
    values.addAll(List.of(id, new BigDecimal(from)));
    try (PreparedStatement statement =
        connection.prepareStatement(change.sql() + whereId() + " and " + version() + " = ?")) {
      bind(statement, values);
      return statement.executeUpdate() > 0;
    }
  }
}

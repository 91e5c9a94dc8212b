package dev.semel.concurrency;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** On PostgreSQL a change returns the version that it has written. */
final class PostgresTableSql extends TableSql {
  PostgresTableSql(Connection connection, Names names) {
    super(connection, names, "\"");
  }

  @Override
  String version() {
    return versionColumn == null ? "xmin::text" : "coalesce(" + versionColumn + ", 0)::text";
  }

  /** Versions are compared as text, since a client's tag need not be a number. */
  @Override
  Outcome apply(Change change, Object id, @Nullable Set<String> versions) throws SQLException {
    List<Object> values = new ArrayList<>(change.values());
    values.add(id);
    String sql = change.sql() + whereId();
    if (versions != null) {
      sql += " and " + version() + " = any (?)";
      values.add(connection.createArrayOf("text", versions.toArray()));
    }
    Optional<String> written =
        first(sql + " returning " + version(), values, row -> row.getString(1));
    return written.isPresent()
        ? new Written(written.get())
        : new Missed(read(id, row -> true).map(Versioned::version));
  }
}

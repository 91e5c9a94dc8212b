package dev.semel.postgres.internal;

import dev.semel.internal.transaction.DriverUrls;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The schema in which the store's own connections have found the records. An application may change
 * the search path of its connections at any time, and they go back to their pool that way.
 */
final class Home {
  /** The schema to which the search path leads, quoted if it has to be. */
  static final String ON_PATH =
      "(select relnamespace::regnamespace::text from pg_class where oid ="
          + " to_regclass('semel_record'))";

  private static final Pattern PATH_OPTION = Pattern.compile("currentSchema=[^&]*");

  private record Known(List<String> origin, String schema) {}

  private volatile @Nullable Known known;

  void learn(Statement own) throws SQLException {
    try (ResultSet row = own.executeQuery("select " + ON_PATH)) {
      if (row.next()) {
        known = new Known(originOf(own.getConnection()), row.getString(1));
      }
    }
  }

  /** Null if a routing data source has opened the connection elsewhere, with its own tables. */
  @Nullable String schemaFor(Connection connection) throws SQLException {
    Known home = known;
    return home != null && home.origin().equals(originOf(connection)) ? home.schema() : null;
  }

  /** The text with the schema, if there is one, before the table of records. */
  static String qualified(String text, @Nullable String schema) {
    return schema == null ? text : text.replace("semel_record", schema + ".semel_record");
  }

  /** The driver knows all of this without a round trip. */
  private static List<String> originOf(Connection connection) throws SQLException {
    DatabaseMetaData opened = connection.getMetaData();
    Matcher path = PATH_OPTION.matcher(String.valueOf(opened.getURL()));
    return List.of(
        DriverUrls.addressOf(connection),
        String.valueOf(opened.getUserName()),
        path.find() ? path.group() : "");
  }
}

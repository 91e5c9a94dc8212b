package dev.semel.spring.internal.jdbc;

import dev.semel.internal.transaction.SqlStates;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a service sets on PostgreSQL for the length of its transaction, such as a role or a tenant.
 * Each value is read before the service changes it, and put back when the service ends.
 */
final class LocalSettings {
  private static final Pattern SETS =
      Pattern.compile(
          "\\bset\\s+local\\s+(time\\s+zone|session\\s+authorization|[\\w.\"]+)"
              + "|\\bset_config\\s*\\(");

  /** The settings that {@code SET} also knows by other words. */
  private static final Map<String, String> NAMES =
      Map.of(
          "schema", "search_path",
          "names", "client_encoding",
          "sessionauthorization", "session_authorization");

  private record Earlier(String name, @Nullable String value) {}

  /** The latest comes first, since a role may lack the right to put an earlier setting back. */
  private final Deque<Earlier> changed = new ArrayDeque<>();

  private final Connection connection;

  LocalSettings(Connection connection) {
    this.connection = connection;
  }

  void runs(SqlText sql, Map<Integer, Object> parameters) throws SQLException {
    if (!sql.code().contains("local") && !sql.code().contains("set_config")) {
      return;
    }
    Matcher set = SETS.matcher(sql.code());
    while (set.find()) {
      if (set.group(1) != null) {
        String name = set.group(1).replaceAll("[\\s\"]", "");
        remember(NAMES.getOrDefault(name, name));
        continue;
      }
      List<String> arguments = arguments(sql, set.end(), parameters);
      if (arguments.size() == 3 && !arguments.get(2).matches("(?i)f|false")) {
        if (!arguments.get(0).matches("[\\w.$]+")) {
          throw Refusal.because(
              "A service calls set_config with a name that Semel cannot read, so the setting would"
                  + " outlast the service. Give the name as a string or as a parameter.");
        }
        remember(arguments.get(0));
      }
    }
  }

  void putBack() throws SQLException {
    while (!changed.isEmpty()) {
      Earlier earlier = changed.pop();
      try (PreparedStatement set = connection.prepareStatement("select set_config(?, ?, true)")) {
        set.setString(1, earlier.name());
        set.setString(2, earlier.value());
        set.execute();
      } catch (SQLException e) {
        changed.clear();
        // The rollback that must follow a failed statement puts them back.
        if (!SqlStates.of(e).equals(SqlStates.ABORTED)) {
          throw e;
        }
      }
    }
  }

  private void remember(String name) throws SQLException {
    if (changed.stream().anyMatch(earlier -> earlier.name().equalsIgnoreCase(name))) {
      return;
    }
    try (PreparedStatement get = connection.prepareStatement("select current_setting(?, true)")) {
      get.setString(1, name);
      try (ResultSet row = get.executeQuery()) {
        changed.push(new Earlier(name, row.next() ? row.getString(1) : null));
      }
    }
  }

  /** The values of a call's arguments. One that the server has to work out is empty. */
  private static List<String> arguments(SqlText sql, int from, Map<Integer, Object> parameters) {
    List<String> values = new ArrayList<>();
    int start = from;
    int depth = 0;
    for (int at = from; at < sql.code().length() && depth >= 0; at++) {
      char each = sql.code().charAt(at);
      depth += each == '(' ? 1 : each == ')' ? -1 : 0;
      if (depth < 0 || (depth == 0 && each == ',')) {
        values.add(valueOf(sql, start, at, parameters));
        start = at + 1;
      }
    }
    return values;
  }

  private static String valueOf(SqlText sql, int from, int to, Map<Integer, Object> parameters) {
    String code = sql.code();
    String argument = code.substring(from, to).replaceFirst("::\\w+\\s*$", "").strip();
    if (argument.equals("?")) {
      int number = (int) code.chars().limit(to).filter(each -> each == '?').count();
      return String.valueOf(parameters.get(number));
    }
    if (argument.matches("' *'")) {
      return sql.text().substring(code.indexOf('\'', from) + 1, code.lastIndexOf('\'', to));
    }
    return argument.equals("false") ? argument : "";
  }
}

package dev.semel.spring.internal.jdbc;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The queries within a statement of MySQL's that read a table from the snapshot. A locking clause
 * does not reach into subqueries, so each counts by itself.
 *
 * @param ends where each of them ends
 * @param compound whether there is a set operation, whose parts take no locking clause
 */
record PlainReads(SqlText sql, List<Integer> ends, boolean compound) {
  static final String LOCKING = "for\\s+(?:update|share)|lock\\s+in\\s+share\\s+mode";

  private static final Pattern PARTS =
      Pattern.compile(
          "`[^`]*`|[();]|(?<![.\\w])(?:select|from|union|intersect|except|" + LOCKING + ")\\b");

  /** What has been found within one pair of parentheses. */
  private static final class Query {
    boolean selects;
    boolean hasTable;
    boolean locks;
  }

  /** The queries within a write lock their rows anyway. */
  static PlainReads of(SqlText sql) {
    List<Integer> ends = new ArrayList<>();
    boolean compound = false;
    Deque<Query> outer = new ArrayDeque<>();
    var query = new Query();
    Matcher part = PARTS.matcher(sql.mayWrite() ? "" : sql.code().stripTrailing() + ";");
    while (part.find()) {
      String word = part.group();
      switch (word) {
        case "(" -> {
          outer.push(query);
          query = new Query();
        }
        case ")", ";", "union", "intersect", "except" -> {
          if (query.hasTable && !query.locks) {
            ends.add(part.start());
          }
          compound |= word.length() > 1;
          query = word.equals(")") && !outer.isEmpty() ? outer.pop() : new Query();
        }
        case "select" -> query.selects = true;
        case "from" -> query.hasTable = query.selects;
        default -> query.locks |= !word.startsWith("`");
      }
    }
    return new PlainReads(sql, ends, compound);
  }

  boolean isEmpty() {
    return ends.isEmpty();
  }

  /** The statement with a locking clause on each of them, where one can stand. */
  String locking() {
    var text = new StringBuilder(sql.text());
    for (int i = ends.size() - 1; i >= 0 && !compound; i--) {
      text.insert(ends.get(i), " lock in share mode");
    }
    return text.toString();
  }
}

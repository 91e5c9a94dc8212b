package dev.semel.spring.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Takes a read on MySQL past the request's snapshot, where its own transaction would have been sure
 * to see newer rows. That is so in a service that locks before its first read, and for a table that
 * a service with {@code REQUIRES_NEW} or {@code NOT_SUPPORTED} has written since.
 *
 * <p>An open transaction cannot get a new snapshot, but a locking read sees the newest rows. READ
 * COMMITTED would not do as the default: it has no gap locks, on which a service may depend.
 */
final class OldSnapshot {
  private static final String LOCKING = "for\\s+(?:update|share)|lock\\s+in\\s+share\\s+mode";
  private static final Pattern LOCKS =
      Pattern.compile(
          "\\b(?:" + LOCKING + "|get_lock|update|delete|replace(?!\\s*\\()|insert\\s+ignore)\\b");
  private static final Pattern MAY_READ = Pattern.compile("\\b(?:select|call)\\b");
  private static final Pattern PARTS =
      Pattern.compile(
          "`[^`]*`|[();]|(?<![.\\w])(?:select|from|union|intersect|except|" + LOCKING + ")\\b");
  private static final Pattern NAME = Pattern.compile("[\\w$]+");
  private static final Pattern WRITTEN_TABLE =
      Pattern.compile(
          "\\b(?:(?:insert|replace|(?<!key )update)(?:\\s+ignore)?(?:\\s+into)?|from|join)\\s+"
              + "(?:`?[\\w$]+`?\\.)?`?([\\w$]+)");

  private enum Service {
    /** None is running, or its own snapshot would have been no better. */
    CONTENT,
    /** It began after the snapshot, and has neither read nor locked. */
    UNDECIDED,
    LOCKED_FIRST
  }

  /** What has been found within one pair of parentheses. */
  private static final class Query {
    boolean selects;
    boolean hasTable;
    boolean locks;
  }

  /**
   * @param ends where each query ends that reads a table from the snapshot
   * @param compound whether there is a set operation, whose parts take no locking clause
   */
  private record PlainReads(List<Integer> ends, boolean compound) {}

  private final Connection connection;
  private final Set<String> writtenApart = new HashSet<>();
  private Service service = Service.CONTENT;
  private boolean exists;
  private @Nullable Boolean isRepeatableRead;

  OldSnapshot(Connection connection) {
    this.connection = connection;
  }

  void serviceBegins() {
    service = exists ? Service.UNDECIDED : Service.CONTENT;
  }

  void serviceEnds() {
    service = Service.CONTENT;
  }

  /** Hears of a statement in another transaction of this request. */
  void runsApart(SqlText sql) {
    if (exists && sql.mayWrite()) {
      WRITTEN_TABLE.matcher(sql.code()).results().forEach(each -> writtenApart.add(each.group(1)));
    }
  }

  String rewrite(SqlText sql) throws SQLException {
    if (!mustSeeNewest(sql)) {
      return sql.text();
    }
    PlainReads reads = plainReads(sql);
    var text = new StringBuilder(sql.text());
    for (int i = reads.ends().size() - 1; i >= 0 && !reads.compound(); i--) {
      text.insert(reads.ends().get(i), " lock in share mode");
    }
    return text.toString();
  }

  void runs(SqlText sql) throws SQLException {
    if (mustSeeNewest(sql)) {
      throw Refusal.because(
          "A query would read the snapshot of an earlier part of the transactional run, and miss"
              + " rows that its own transaction would have seen. Set isolation=read-committed, or"
              + " add LOCK IN SHARE MODE to each of its SELECTs.");
    }
    if (service == Service.UNDECIDED) {
      if (sql.has(LOCKS)) {
        service = Service.LOCKED_FIRST;
      } else if (!sql.mayWrite() && !plainReads(sql).ends().isEmpty()) {
        service = Service.CONTENT;
      }
    }
    exists = exists || sql.has(MAY_READ);
  }

  /** The queries within a write lock their rows anyway. */
  private boolean mustSeeNewest(SqlText sql) throws SQLException {
    boolean isBehind =
        service == Service.LOCKED_FIRST
            || (service == Service.UNDECIDED && sql.has(LOCKS))
            || (!writtenApart.isEmpty()
                && NAME.matcher(sql.code())
                    .results()
                    .anyMatch(name -> writtenApart.contains(name.group())));
    return isBehind && !sql.mayWrite() && !plainReads(sql).ends().isEmpty() && isRepeatableRead();
  }

  private boolean isRepeatableRead() throws SQLException {
    if (isRepeatableRead == null) {
      isRepeatableRead =
          connection.getTransactionIsolation() == Connection.TRANSACTION_REPEATABLE_READ;
    }
    return isRepeatableRead;
  }

  /** A locking clause does not reach into subqueries, so each counts by itself. */
  private static PlainReads plainReads(SqlText sql) {
    List<Integer> ends = new ArrayList<>();
    boolean compound = false;
    Deque<Query> outer = new ArrayDeque<>();
    var query = new Query();
    Matcher part = PARTS.matcher(sql.code().stripTrailing() + ";");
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
    return new PlainReads(ends, compound);
  }
}

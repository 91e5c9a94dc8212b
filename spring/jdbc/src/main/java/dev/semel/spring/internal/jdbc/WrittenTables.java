package dev.semel.spring.internal.jdbc;

import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Does on MySQL what {@link UnseenWrites} does on PostgreSQL. MySQL does not say which tables a
 * transaction has used, so this goes by the names in the statements.
 */
final class WrittenTables {
  /** Any statement but a plain insert. */
  private static final Pattern READS =
      Pattern.compile("\\b(?:select|update|delete|replace(?!\\s*\\()|call)\\b");

  /** What would have been committed by now, were it not for Semel's transaction. */
  private final Set<String> earlier = new HashSet<>();

  private final Set<String> ofService = new HashSet<>();
  private final StoredCode storedCode;

  WrittenTables(StoredCode storedCode) {
    this.storedCode = storedCode;
  }

  void runs(SqlText sql, boolean inService) {
    (inService ? ofService : earlier).addAll(sql.writtenTables());
  }

  void serviceEnds() {
    earlier.addAll(ofService);
  }

  /** Refuses a statement in another transaction of this request, if it could miss those rows. */
  void runsApart(SqlText sql) throws SQLException {
    if (!earlier.isEmpty()
        && sql.has(READS)
        && (sql.mentionsAny(earlier) || storedCode.isUsedBy(sql))) {
      List<String> named =
          earlier.stream().filter(table -> sql.mentionsAny(Set.of(table))).toList();
      throw UnseenWrites.refusal(named.isEmpty() ? earlier : named);
    }
  }
}

package dev.semel.spring.internal.jdbc;

import dev.semel.internal.transaction.SqlStates;
import dev.semel.store.Isolation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a read on MySQL past the request's snapshot, where its own transaction would have been sure
 * to see newer rows. That is so:
 *
 * <ul>
 *   <li>once the request has met rows as they are now, by a lock, an update or a statement that
 *       failed, unless the service that reads had a snapshot of its own before that;
 *   <li>in a service that asks for READ COMMITTED;
 *   <li>for a table that a service with {@code REQUIRES_NEW} or {@code NOT_SUPPORTED} has written.
 * </ul>
 *
 * <p>An open transaction cannot get a new snapshot, but a locking read sees the newest rows. READ
 * COMMITTED would not do as the default: it has no gap locks, on which a service may depend.
 */
final class OldSnapshot {
  private static final Logger log = LoggerFactory.getLogger(OldSnapshot.class);

  private static final Pattern LOCKING_READ =
      Pattern.compile("\\b(?:" + PlainReads.LOCKING + ")\\b");
  private static final Pattern MEETS_NEWEST =
      Pattern.compile(
          "\\b(?:"
              + PlainReads.LOCKING
              + "|get_lock|update|delete|call|replace(?!\\s*\\()|insert\\s+ignore)\\b");
  private static final Pattern SELECT = Pattern.compile("\\bselect\\b");

  /** Which snapshot the next read would have had without Semel's transaction. */
  private enum Due {
    /** One for itself, as it is outside any service. */
    OWN,
    /** The first of a service, which lasts until that ends. */
    SERVICES_FIRST,
    /** That of its service, which is no better than the request's. */
    NO_NEWER,
    /** The newest rows, which its service has asked for. */
    NEWEST
  }

  private final Set<String> writtenApart = new HashSet<>();
  private final Connection connection;
  private final StoredCode storedCode;
  private Due due = Due.OWN;
  private boolean exists;
  private boolean isOvertaken;
  private boolean hasAddedLocks;
  private @Nullable Boolean isRepeatableRead;

  OldSnapshot(Connection connection, StoredCode storedCode) {
    this.connection = connection;
    this.storedCode = storedCode;
  }

  void serviceBegins(Isolation asked) {
    if (asked != Isolation.DEFAULT && asked.compareTo(Isolation.READ_COMMITTED) <= 0) {
      due = Due.NEWEST;
    } else {
      due = exists ? Due.SERVICES_FIRST : Due.NO_NEWER;
    }
  }

  void serviceEnds() {
    due = Due.OWN;
  }

  /** Hears of a statement in another transaction of this request. */
  void runsApart(SqlText sql) {
    if (exists) {
      writtenApart.addAll(sql.writtenTables());
    }
  }

  String rewrite(SqlText sql) throws SQLException {
    if (!mustSeeNewest(sql)) {
      return sql.text();
    }
    PlainReads reads = PlainReads.of(sql);
    hasAddedLocks |= !reads.isEmpty();
    return reads.locking();
  }

  void runs(SqlText sql) throws SQLException {
    if (mustSeeNewest(sql) && (!PlainReads.of(sql).isEmpty() || storedCode.readsSnapshotFor(sql))) {
      throw Refusal.because(
          "A query would read the snapshot of an earlier part of the transactional run, and miss"
              + " rows that its own transaction would have seen. Semel cannot take a UNION, a view"
              + " that is not updatable, a function or a procedure past it. Set"
              + " isolation=read-committed.");
    }
    if (sql.has(MEETS_NEWEST)) {
      isOvertaken |= exists;
    } else if (due == Due.SERVICES_FIRST && !isOvertaken && !PlainReads.of(sql).isEmpty()) {
      due = Due.NO_NEWER;
    }
    exists = exists || (mayRead(sql) && (!sql.has(LOCKING_READ) || !PlainReads.of(sql).isEmpty()));
  }

  /** An insert may have met a row that the snapshot lacks. */
  void failed(SQLException failure) {
    isOvertaken |= exists;
    if (hasAddedLocks && SqlStates.isConflict(failure)) {
      log.warn(
          "A transactional run has met a deadlock or a lock timeout, perhaps by the shared locks"
              + " that Semel has added to its queries. With isolation=read-committed it adds"
              + " none.");
    }
  }

  private boolean mustSeeNewest(SqlText sql) throws SQLException {
    boolean isBehind =
        switch (due) {
          case OWN, SERVICES_FIRST -> isOvertaken || (exists && sql.has(MEETS_NEWEST));
          case NO_NEWER -> false;
          case NEWEST -> exists;
        };
    return (isBehind || sql.mentionsAny(writtenApart)) && mayRead(sql) && isRepeatableRead();
  }

  /** A function may read though its query names no table. */
  private static boolean mayRead(SqlText sql) {
    return sql.isCall() || (sql.has(SELECT) && !sql.mayWrite());
  }

  private boolean isRepeatableRead() throws SQLException {
    if (isRepeatableRead == null) {
      isRepeatableRead =
          connection.getTransactionIsolation() == Connection.TRANSACTION_REPEATABLE_READ;
    }
    return isRepeatableRead;
  }
}

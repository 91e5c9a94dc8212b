package dev.semel.mysql.internal;

import static dev.semel.mysql.internal.Sql.sql;

import dev.semel.internal.transaction.DriverUrls;
import dev.semel.internal.transaction.SqlStates;
import dev.semel.store.Lease;
import dev.semel.store.OpenTransaction;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Semel's hold on an application's transaction, from a first write to a last one.
 *
 * <p>The server ends a transaction by itself in two ways, and begins the next without a word: a
 * deadlock rolls it back, and DDL commits it. A savepoint shows that one of them has happened, and
 * the row of the first write shows which.
 *
 * <p>Meanwhile {@code wait_timeout} is the lease, so that the server ends the session of a node
 * that has frozen or vanished, and with it the transaction and its locks.
 *
 * <p>A transactional run adds no round trip to a transaction on MariaDB with its own driver and one
 * host, or one in Spring, and six on MySQL. JPA or a transaction callback adds another.
 */
final class Hold {
  /** The most that a server on Windows takes for {@code wait_timeout}. */
  private static final long LONGEST_SECONDS = 2_147_483;

  /** Where one of MariaDB's own is set, it takes the place of the first within a transaction. */
  private static final List<String> TIMEOUTS =
      List.of("wait_timeout", "idle_transaction_timeout", "idle_write_transaction_timeout");

  private static final String COMPLETION_UNKNOWN = "40003";

  private final Session session;
  private final Lease lease;
  private final Sql firstRow;
  private final String savepoint;
  private final String reset;
  private final boolean returnsToAutoCommit;
  private Savepoint state = Savepoint.SET;
  private boolean isReset;

  private enum Savepoint {
    SET,
    /** In the transaction that set it. */
    RELEASED,
    LOST
  }

  /**
   * @param firstRow a table and a condition, which find the row of the first write
   * @param lock the name of a lock that the first write may take, in letters, digits and colons
   */
  Hold(
      OpenTransaction transaction,
      Session session,
      Lease lease,
      Sql firstRow,
      @Nullable String lock) {
    this.session = session;
    this.lease = lease;
    this.firstRow = firstRow;
    returnsToAutoCommit = transaction.returnsToAutoCommit();
    savepoint = "savepoint semel_" + Long.toHexString(lease.owner());
    // Of several holds on one transaction, the first to be reset restores the timeouts for all.
    reset =
        "set "
            + eachTimeout(
                "session <name> = cast(coalesce(@semel_<name>, @@session.<name>) as unsigned),"
                    + " @semel_<name> = null")
            + (lock == null ? "" : ", @semel_lock = if(release_lock('" + lock + "'), null, null)");
    transaction.afterEnd(
        () -> {
          if (!isReset) {
            session.execute(reset);
          }
        });
  }

  /** Makes the first write, and says whether it has changed a row. */
  boolean begin(Sql write) throws SQLException {
    long seconds = Math.min(lease.duration().plusMillis(999).toSeconds(), LONGEST_SECONDS);
    String limit =
        "set "
            + eachTimeout(
                "@semel_<name> = coalesce(@semel_<name>, @@session.<name>), session <name> = "
                    + Math.max(seconds, 1));
    return session.changesAfter(List.of(limit, savepoint), write);
  }

  /**
   * Makes the last write, and throws unless that is in the transaction of the first.
   *
   * @param mayCommit whether the commit and the reset may travel in the same round trip
   */
  void end(Sql write, boolean mayCommit) throws SQLException {
    if (state != Savepoint.SET || !session.fitsInBlock(write)) {
      if (!isSameTransaction() || !session.changes(write)) {
        throw ended();
      }
      return;
    }
    // A driver that replays a transaction after a lost reply would replay a commit within it too.
    boolean andCommit = mayCommit && DriverUrls.sendsOnce(session.connection());
    String statements = "release " + savepoint + "; " + write.withLiterals();
    state = Savepoint.RELEASED;
    boolean wrote;
    try {
      wrote = session.block(andCommit ? statements + commitAndReset() : statements) > 0;
    } catch (SQLException e) {
      if (andCommit && mayFollowCommit(e)) {
        throw new SQLException("The commit was not confirmed", COMPLETION_UNKNOWN, e);
      }
      noteIfLost(e);
      throw ended();
    }
    if (!wrote) {
      throw new SQLException(
          "The handler has deleted the row that held its key", SqlStates.ABORTED);
    }
    isReset = andCommit;
  }

  boolean wasCommittedEarly() throws SQLException {
    return !isSameTransaction() && session.finds(sql("select 1 from ?", firstRow));
  }

  /** Assignments, from a template that takes the name of a timeout. */
  private String eachTimeout(String template) {
    return TIMEOUTS.stream()
        .limit(session.server().takesBlocks() ? TIMEOUTS.size() : 1)
        .map(name -> template.replace("<name>", name))
        .collect(Collectors.joining(", "));
  }

  /** MariaDB's driver sees that auto-commit is on, and so saves the trip that turns it on. */
  private String commitAndReset() {
    String autoCommit = returnsToAutoCommit ? ", session autocommit = 1" : "";
    return "; if row_count() > 0 then commit; " + reset + autoCommit + "; end if";
  }

  private boolean isSameTransaction() throws SQLException {
    if (state == Savepoint.SET) {
      try {
        session.execute("release " + savepoint);
        state = Savepoint.RELEASED;
      } catch (SQLException e) {
        noteIfLost(e);
      }
    }
    return state == Savepoint.RELEASED;
  }

  /** Throws any other failure on. */
  private void noteIfLost(SQLException failure) throws SQLException {
    if (!SqlStates.isMissingSavepoint(failure)) {
      throw failure;
    }
    state = Savepoint.LOST;
  }

  /** A block does not say which statement failed, and a timeout or a kill can stop it anywhere. */
  private static boolean mayFollowCommit(SQLException failure) {
    return !SqlStates.isMissingSavepoint(failure) && !SqlStates.isConflict(failure);
  }

  private static SQLException ended() {
    return new SQLException(
        "The transaction ended before the handler did, as it does at a deadlock or at DDL",
        SqlStates.ABORTED);
  }
}

package dev.semel.mysql.internal;

import static dev.semel.mysql.internal.Sql.sql;

import dev.semel.internal.transaction.SqlStates;
import dev.semel.store.Lease;
import java.sql.SQLException;

/**
 * A savepoint that shows whether a transaction is still the one that set it. The server ends a
 * transaction by itself in two ways, and then begins the next without a word: a deadlock rolls it
 * back, and DDL commits it. A row that was written before the savepoint tells the two apart.
 */
final class TransactionMark {
  private final Session session;
  private final String savepoint;
  private final Sql firstRow;
  private State state = State.SET;

  private enum State {
    SET,
    /** It was released in the transaction that set it. */
    CONFIRMED,
    LOST
  }

  /**
   * @param firstRow a table and a condition, which find the row that the transaction has written
   */
  TransactionMark(Session session, Lease lease, Sql firstRow) throws SQLException {
    this.session = session;
    this.firstRow = firstRow;
    savepoint = "semel_" + Long.toHexString(lease.owner());
    session.execute("savepoint " + savepoint);
  }

  static SQLException ended() {
    return new SQLException(
        "The transaction ended before the handler did, as it does at a deadlock or at DDL",
        SqlStates.ABORTED);
  }

  /** Comes just before the last write. */
  void requireSameTransaction() throws SQLException {
    if (!isSameTransaction()) {
      throw ended();
    }
  }

  boolean wasCommittedEarly() throws SQLException {
    return !isSameTransaction() && session.finds(sql("select 1 from ?", firstRow));
  }

  private boolean isSameTransaction() throws SQLException {
    if (state == State.SET) {
      try {
        session.execute("release savepoint " + savepoint);
        state = State.CONFIRMED;
      } catch (SQLException e) {
        if (!SqlStates.isMissingSavepoint(e)) {
          throw e;
        }
        state = State.LOST;
      }
    }
    return state == State.CONFIRMED;
  }
}

package dev.semel.internal.transaction;

import java.sql.Connection;
import java.sql.SQLException;

/** An open transaction. One of the three ends is called, once, and gives the connection back. */
public interface Transaction {
  Connection connection();

  /**
   * Makes a last write after all others, and commits. It returns only if that has worked, and
   * otherwise rolls back and throws. A transaction that was joined is left to its owner.
   */
  void commit(LastWrite write) throws SQLException;

  void rollback();

  /** Ends a transaction that has written nothing, without dooming one that was joined. */
  default void dismiss() {
    rollback();
  }

  /** The last statement before the commit. */
  interface LastWrite {
    void run() throws SQLException;

    /** The same when nothing else will happen before the commit, so that this may send it along. */
    default void runLast() throws SQLException {
      run();
    }

    /** Called after the commit or rollback, while the connection is still this transaction's. */
    default void cleanUp() {}
  }
}

package dev.semel.store;

import java.sql.Connection;
import java.sql.SQLException;

/** A transaction as a store sees it. The store may work in it, and somebody else ends it. */
public interface OpenTransaction {
  Connection connection();

  /** The level that was set for this transaction alone, which its connection may not report. */
  default Isolation isolation() {
    return Isolation.DEFAULT;
  }

  /**
   * Whether its owner turns auto-commit on again after the end. A store that sends the commit
   * itself may then do that in the same round trip.
   */
  default boolean returnsToAutoCommit() {
    return false;
  }

  /**
   * Has a reset run once the transaction has ended, before the connection goes back to its pool. If
   * the reset fails, the connection is aborted.
   */
  void afterEnd(Reset reset);

  /** Takes away what would outlast the transaction, such as a session's lock or setting. */
  interface Reset {
    void run() throws SQLException;
  }
}

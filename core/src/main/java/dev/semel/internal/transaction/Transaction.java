package dev.semel.internal.transaction;

import dev.semel.store.OpenTransaction;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * An open transaction. Exactly one of {@link #commit}, {@link #rollback} and {@link #dismiss} is
 * called, and gives the connection back.
 */
public interface Transaction extends OpenTransaction {
  /** The connection for the application's statements, which is a {@link WatchedConnection}. */
  Connection watched();

  /**
   * Makes a last write after all others, and commits. It returns only if that has worked, and
   * otherwise rolls back and throws. A transaction that was joined is left to its owner.
   */
  void commit(LastWrite write) throws SQLException;

  void rollback();

  /**
   * Why a rollback for this exception must not pass in silence, or null. That is so if the
   * application has asked for its writes to be kept in spite of it.
   */
  default @Nullable String objectionTo(Throwable thrown) {
    return null;
  }

  /**
   * Ends a transaction that has written nothing. One that was joined is not marked for rollback.
   */
  default void dismiss() {
    rollback();
  }

  /** The last statement before the commit. */
  interface LastWrite {
    void run() throws SQLException;

    /**
     * Called in place of {@link #run} if the commit comes next, which it may then send in the same
     * round trip.
     */
    default void runLast() throws SQLException {
      run();
    }

    /** Called if the commit turns into a rollback, at least once and before that happens. */
    default void beforeRollback() {}

    /** Called after the commit or rollback, while the connection is still this transaction's. */
    default void cleanUp() {}
  }
}

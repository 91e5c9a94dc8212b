package dev.semel.internal.transaction;

import dev.semel.internal.settings.SettingException;
import dev.semel.store.Isolation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** Begins and follows the application's transactions, through plain JDBC or a framework. */
public interface Transactions {
  /** With no framework, nothing is known of a caller's transaction. */
  Transactions JDBC = JdbcTransaction::new;

  /** The name of a transaction that a run has begun, where a framework names them. */
  String OF_RUN = "Semel's transactional run";

  /** Begins a transaction on this thread, or joins the one that the framework has there. */
  Transaction begin(DataSource dataSource, Isolation isolation) throws SQLException;

  default Transaction begin(DataSource dataSource) throws SQLException {
    return begin(dataSource, Isolation.DEFAULT);
  }

  /**
   * Begins a step's transaction, on a thread that is in none. It is an ordinary one, which saves
   * what the application's own would, and its connection is given back when it ends.
   */
  default Transaction beginStep(DataSource dataSource, Isolation isolation) throws SQLException {
    return begin(dataSource, isolation);
  }

  /** Work on a connection. */
  interface Work<T> {
    T run(Connection connection) throws SQLException;
  }

  /**
   * Runs work in a plain JDBC transaction of its own. The last check throws to have it rolled back.
   */
  static <T> T runAlone(DataSource dataSource, Work<T> work, Runnable lastCheck)
      throws SQLException {
    return JdbcTransaction.run(dataSource, work, lastCheck);
  }

  /** Throws {@link SettingException} if the application's writes would not join {@link #begin}. */
  default void check(DataSource dataSource) {}

  /** Whether this thread is known to be in a transaction. */
  default boolean isActive() {
    return false;
  }

  /**
   * Calls back when this thread's transaction ends, with whether it committed. False if the thread
   * is in none.
   */
  default boolean afterCallersTransaction(Consumer<Boolean> committed) {
    return false;
  }

  /**
   * Whether a callback that was given to {@link #afterCallersTransaction} belongs to the
   * transaction that this thread is in.
   */
  default boolean awaitsCallersTransaction(Consumer<Boolean> committed) {
    return false;
  }
}

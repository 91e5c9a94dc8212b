package dev.semel.internal.transaction;

import dev.semel.internal.settings.SettingException;
import java.sql.SQLException;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** Whoever runs the application's transactions. */
public interface Transactions {
  /** With no framework, nothing is known of a caller's transaction. */
  Transactions JDBC = JdbcTransaction::new;

  /** Begins a transaction on this thread, or joins the one that the framework has there. */
  Transaction begin(DataSource dataSource, Isolation isolation) throws SQLException;

  default Transaction begin(DataSource dataSource) throws SQLException {
    return begin(dataSource, Isolation.DEFAULT);
  }

  /** Throws {@link SettingException} if the application's writes would not join {@link #begin}. */
  default void check(DataSource dataSource) {}

  /** Has the caller's transaction tell whether it committed. False if this thread is in none. */
  default boolean afterCallersTransaction(Consumer<Boolean> committed) {
    return false;
  }

  /**
   * Whether what was given to {@link #afterCallersTransaction} waits for this thread's current one.
   */
  default boolean awaitsCallersTransaction(Consumer<Boolean> committed) {
    return false;
  }
}

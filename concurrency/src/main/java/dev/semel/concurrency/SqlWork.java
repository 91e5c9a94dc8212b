package dev.semel.concurrency;

import java.sql.Connection;
import java.sql.SQLException;

/**
 * Work in a transaction that Semel commits when it returns, and rolls back if it throws.
 *
 * @param <T> the type of the result
 */
@FunctionalInterface
public interface SqlWork<T> {
  /** Does the work. The connection refuses {@code commit()}. */
  T run(Connection connection) throws SQLException;
}

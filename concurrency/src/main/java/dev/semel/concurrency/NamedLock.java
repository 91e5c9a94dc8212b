package dev.semel.concurrency;

import dev.semel.Attempt;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * A lock across all nodes that is kept until the work's transaction has ended. It is reentrant, and
 * its lease is renewed. Semel implements this, and may add methods.
 *
 * <p>Calls throw a {@link RefusalException}: 423 {@code locked} if the wait runs out, 503 {@code
 * store-unavailable} if the store fails, and 409 {@code lock-lost}, with a rollback, if the last
 * check before a commit finds the lock gone. A pause after that check can still outlast the lease,
 * so pair the lock with a version where that would do harm.
 *
 * <p>Once a lease has run out, its holder cannot renew it. A release that fails is sent again until
 * the lease is over.
 */
public interface NamedLock {
  /**
   * This lock with another limit to its wait, or zero for none at all.
   *
   * @throws IllegalArgumentException if it is negative
   */
  NamedLock waiting(Duration wait);

  /**
   * Takes the lock, runs the work in a transaction, checks the lock, commits and releases. Inside
   * another such call on this data source, it joins that transaction.
   */
  <T> T inTransaction(DataSource dataSource, SqlWork<T> work) throws SQLException;

  /**
   * Takes the lock and runs the work in the transaction of a {@code transactional} run. The lock is
   * checked before that commits, and released afterwards.
   */
  <T> T inTransaction(Attempt attempt, SqlWork<T> work) throws SQLException;

  /**
   * Runs work under the lock. Within a Spring transaction, or one of the two calls above, the lock
   * stays until the outermost has ended. Otherwise the work must commit before it returns, and
   * should {@link #verify} first.
   */
  <T, E extends Throwable> T call(Task<T, E> work) throws E;

  /**
   * Throws unless the store confirms that this thread still has the lock, and starts its lease
   * anew.
   *
   * @throws IllegalStateException if this thread has not taken it
   */
  void verify();
}

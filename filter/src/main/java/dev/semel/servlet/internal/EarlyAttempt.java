package dev.semel.servlet.internal;

import dev.semel.Attempt;
import dev.semel.internal.run.ForwardingAttempt;
import java.sql.Connection;

/**
 * The attempt of a transactional request whose key is not claimed yet, as interceptors see it.
 * Asking for the connection begins the transaction at once.
 */
final class EarlyAttempt extends ForwardingAttempt {
  private final PendingTransaction transaction;
  private volatile boolean released;

  EarlyAttempt(Attempt unclaimed, PendingTransaction transaction) {
    super(unclaimed);
    this.transaction = transaction;
  }

  /** From now on it speaks for the run. */
  void become(Attempt claimed) {
    target = claimed;
    if (released) {
      claimed.release();
    }
  }

  @Override
  public void release() {
    released = true;
    target.release();
  }

  @Override
  public Connection connection() {
    if (!transaction.begin()) {
      throw new IllegalStateException("This request may not run, so it has no connection");
    }
    return target.connection();
  }
}

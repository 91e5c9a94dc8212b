package dev.semel.servlet.internal;

import dev.semel.Attempt;
import java.sql.Connection;

/**
 * The attempt of a transactional request whose key is not claimed yet, as interceptors see it.
 * Asking for the connection begins the transaction at once.
 */
final class EarlyAttempt implements Attempt {
  private final PendingTransaction transaction;
  private volatile Attempt current;
  private volatile boolean released;

  EarlyAttempt(Attempt unclaimed, PendingTransaction transaction) {
    this.transaction = transaction;
    current = unclaimed;
  }

  /** From now on it speaks for the run. */
  void become(Attempt claimed) {
    current = claimed;
    if (released) {
      claimed.release();
    }
  }

  @Override
  public String key() {
    return current.key();
  }

  @Override
  public String derivedKey() {
    return current.derivedKey();
  }

  @Override
  public String reference() {
    return current.reference();
  }

  @Override
  public boolean followsLostRun() {
    return false;
  }

  @Override
  public void release() {
    released = true;
    current.release();
  }

  @Override
  public Connection connection() {
    if (!transaction.begin()) {
      throw new IllegalStateException("This request may not run, so it has no connection");
    }
    return current.connection();
  }
}

package dev.semel.sql.internal;

import dev.semel.store.StoreException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** The future of a call that waits for a connection. It knows whether the call has been sent. */
final class Answer<T> extends CompletableFuture<T> {
  private final AtomicBoolean taken = new AtomicBoolean();
  private final String store;

  Answer(String store) {
    this.store = store;
  }

  /** Comes before the call is sent. False if its caller has given up, and it must not be. */
  boolean take() {
    return taken.compareAndSet(false, true);
  }

  /**
   * A caller gives up by calling this. If no worker has sent the call yet, none will, and the
   * failure is REFUSED: the caller then knows that nothing was applied.
   */
  @Override
  public boolean completeExceptionally(Throwable reason) {
    return fail(
        take()
            ? new StoreException(
                StoreException.Kind.REFUSED, store + " had no free connection in time", reason)
            : reason);
  }

  boolean fail(Throwable failure) {
    return super.completeExceptionally(failure);
  }
}

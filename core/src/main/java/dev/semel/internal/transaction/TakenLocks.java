package dev.semel.internal.transaction;

import static java.util.Objects.requireNonNullElseGet;

import dev.semel.store.Lease;
import dev.semel.store.OpenTransaction;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;

/**
 * Tells the transactional runs of a thread of each lock that the thread takes. Such a run's
 * transaction is older than the lock, so its snapshot may hide what the last holder wrote.
 */
public final class TakenLocks {
  private static final ThreadLocal<Deque<Consumer<Lease>>> LISTENERS = new ThreadLocal<>();

  private TakenLocks() {}

  /** The listener hears of this thread's locks until the transaction ends. */
  public static void follow(OpenTransaction transaction, Consumer<Lease> listener) {
    Deque<Consumer<Lease>> listeners =
        requireNonNullElseGet(LISTENERS.get(), ConcurrentLinkedDeque::new);
    transaction.afterEnd(() -> listeners.remove(listener));
    listeners.add(listener);
    LISTENERS.set(listeners);
  }

  /** This thread has just taken that lock. */
  public static void report(Lease lock) {
    Deque<Consumer<Lease>> listeners = LISTENERS.get();
    if (listeners != null) {
      listeners.forEach(listener -> listener.accept(lock));
    }
  }
}

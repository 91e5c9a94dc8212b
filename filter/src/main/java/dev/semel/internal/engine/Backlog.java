package dev.semel.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.store.Lease;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The last word of runs that the store has not taken yet. Each is sent again until it lands, within
 * limits of time and memory.
 */
final class Backlog {
  private static final Logger log = LoggerFactory.getLogger(Backlog.class);
  private static final Duration LONGEST = Duration.ofHours(1);
  private static final long FIRST_PAUSE = MILLISECONDS.toNanos(25);
  private static final long LONGEST_PAUSE = MILLISECONDS.toNanos(500);
  private static final int OVERHEAD_BYTES = 1024;

  private final RareLog overflow = new RareLog(log);
  private final AtomicLong bytes = new AtomicLong();

  /**
   * Sent all at once after an outage, they would queue past their timeouts, and none would land.
   */
  private final Semaphore sending = new Semaphore(128);

  private final StoreCalls store;
  private final Upkeep upkeep;
  private final long budget;

  /**
   * A store call that ends a run.
   *
   * @param size the bytes that it holds on to
   * @param smaller makes what to send if there is no room for this one, here or in the store
   */
  record Ending(
      String operation,
      StoreCalls.Command<Boolean> command,
      int size,
      @Nullable Supplier<Ending> smaller) {
    static Ending release(Lease lease) {
      return new Ending("release", store -> store.release(lease).thenApply(done -> true), 0, null);
    }
  }

  Backlog(StoreCalls store, Upkeep upkeep, long budget) {
    this.store = store;
    this.upkeep = upkeep;
    this.budget = budget;
  }

  /** Tries once on this thread, and then in the background. */
  void deliver(Lease lease, Ending ending) {
    try {
      landed(lease, ending, store.await(ending.operation(), ending.command()));
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.FULL && ending.smaller() != null) {
        deliver(lease, ending.smaller().get());
      } else {
        add(lease, ending);
      }
    }
  }

  /** Whole results get half of the budget, so that they cannot crowd out the small endings. */
  void add(Lease lease, Ending ending) {
    var retry = new Retry(lease, ending);
    if (bytes.addAndGet(retry.weight()) <= (ending.smaller() == null ? budget : budget / 2)) {
      upkeep.put(lease.owner(), retry);
      retry.tick(System.nanoTime());
      return;
    }
    bytes.addAndGet(-retry.weight());
    if (ending.smaller() != null) {
      add(lease, ending.smaller().get());
    } else {
      overflow.warn(
          () ->
              "Too many records wait for the store, so one is left to lapse: reference "
                  + lease.id().reference());
    }
  }

  private static void landed(Lease lease, Ending ending, boolean applied) {
    if (!applied && ending.operation().equals("complete")) {
      log.error(
          "A run finished after its record went to another owner, so its result is dropped and the"
              + " work may have been done twice: reference {}",
          lease.id().reference());
    }
  }

  private final class Retry implements Upkeep.Chore {
    private final AtomicBoolean inFlight = new AtomicBoolean();
    private final Lease lease;
    private final Ending ending;
    private final long deadline;
    private volatile long due = System.nanoTime();
    private volatile long pause = FIRST_PAUSE;

    Retry(Lease lease, Ending ending) {
      this.lease = lease;
      this.ending = ending;
      deadline =
          due + Math.min(LONGEST.toNanos(), lease.duration().plus(lease.retention()).toNanos());
    }

    long weight() {
      return (long) ending.size() + OVERHEAD_BYTES;
    }

    @Override
    public void tick(long now) {
      if (now - due < 0 || !sending.tryAcquire()) {
        return;
      }
      if (inFlight.compareAndSet(false, true)) {
        store.send(ending.operation(), ending.command(), this::answered, this::failed);
      } else {
        sending.release();
      }
    }

    private void answered(Boolean applied) {
      sending.release();
      landed(lease, ending, applied);
      drop();
    }

    private void failed(StoreException failure) {
      sending.release();
      long now = System.nanoTime();
      if (failure.kind() == StoreException.Kind.FULL && ending.smaller() != null) {
        add(lease, ending.smaller().get());
        drop();
      } else if (now - deadline > 0) {
        log.error(
            "Gave up on '{}' for reference {}: {}",
            ending.operation(),
            lease.id().reference(),
            failure.getMessage());
        drop();
      } else {
        due = now + pause;
        pause = Math.min(pause * 2, LONGEST_PAUSE);
        inFlight.set(false);
      }
    }

    private void drop() {
      bytes.addAndGet(-weight());
      upkeep.remove(lease.owner(), this);
    }
  }
}

package dev.semel.internal.delivery;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.internal.delivery.CallQueue.Lane;
import dev.semel.store.Lease;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The completions, abandonments and releases that the store has not taken yet. Each is sent again
 * until it lands, for up to an hour. None is dropped for want of room: a full backlog stops new
 * claims instead.
 */
public final class Backlog {
  private static final Logger log = LoggerFactory.getLogger(Backlog.class);
  private static final Duration LONGEST = Duration.ofHours(1);
  private static final long FIRST_PAUSE = MILLISECONDS.toNanos(25);
  private static final long LONGEST_PAUSE = MILLISECONDS.toNanos(500);
  private static final int OVERHEAD_BYTES = 1024;

  /** From this size a result may be more than the link can carry within {@code store-timeout}. */
  private static final int LARGE_BYTES = 64 << 10;

  private static final int MOST_LARGE_TIMEOUTS = 3;
  private static final Ticker.Job NO_RENEWAL = now -> {};

  private final RareLog summarised = new RareLog(log);
  private final AtomicLong bytes = new AtomicLong();

  /** Bounds the repeats that hang on one dead shard, or fail at once, while others are served. */
  private final Semaphore repeating = new Semaphore(128);

  private final StoreCalls store;
  private final Ticker ticker;
  private final long budget;

  /**
   * A store call that ends a run.
   *
   * @param size the bytes that it holds on to
   * @param smaller makes what to send if there is no room for this one, here or in the store. For a
   *     call that is no completion it leaves a step in doubt, and so is only the last resort.
   * @param refusalIsAlarming whether another owner's having the record means that work was repeated
   */
  public record FinalCall(
      String operation,
      StoreCalls.Command<Boolean> command,
      int size,
      @Nullable Supplier<FinalCall> smaller,
      boolean refusalIsAlarming) {
    public FinalCall(
        String operation,
        StoreCalls.Command<Boolean> command,
        int size,
        @Nullable Supplier<FinalCall> smaller) {
      this(operation, command, size, smaller, false);
    }

    /** The same call, whose refusal is no news. */
    public FinalCall quietly() {
      Supplier<FinalCall> less = smaller;
      return new FinalCall(
          operation, command, size, less == null ? null : () -> less.get().quietly());
    }

    public static FinalCall release(Lease lease) {
      return new FinalCall("release", store -> applied(store.release(lease)), 0, null);
    }

    /** The store must hear of a timeout, so that it can drop the call or its connection. */
    private static CompletableFuture<Boolean> applied(CompletableFuture<Void> reply) {
      CompletableFuture<Boolean> applied = reply.thenApply(done -> true);
      var unused = applied.exceptionally(reply::completeExceptionally);
      return applied;
    }

    boolean isCompletion() {
      return operation.equals("complete");
    }

    /** The same completion without its result, or null. */
    @Nullable FinalCall summary() {
      return smaller != null && isCompletion() ? smaller.get() : null;
    }
  }

  /** What became of a final call's first try. */
  public enum Delivery {
    APPLIED,
    /** The record is another owner's. */
    REFUSED,
    /** It is sent again in the background. */
    PENDING
  }

  public Backlog(StoreCalls store, Ticker ticker, long budget) {
    this.store = store;
    this.ticker = ticker;
    this.budget = budget;
  }

  /**
   * Tries once on this thread, and then in the background. Renewal stops once the call is first
   * sent, even if that try fails.
   */
  public CompletableFuture<Delivery> deliver(
      Scheduler scheduler, Lease lease, FinalCall call, Ticker.Job renewal) {
    return deliver(scheduler, lease, call, call, renewal);
  }

  /** The call is {@code whole}, or the summary of that. */
  private CompletableFuture<Delivery> deliver(
      Scheduler scheduler, Lease lease, FinalCall whole, FinalCall call, Ticker.Job renewal) {
    CompletableFuture<Delivery> tried =
        store
            .limited()
            .end(scheduler, call)
            .thenApply(
                applied -> {
                  if (applied.isEmpty()) {
                    keep(lease, call, Lane.ENDING, renewal);
                    return Delivery.PENDING;
                  }
                  landed(lease, call, applied.get());
                  return applied.get() ? Delivery.APPLIED : Delivery.REFUSED;
                });
    return Stages.onStoreFailure(
        tried,
        e -> {
          FinalCall summary = e.kind() == StoreException.Kind.FULL ? call.summary() : null;
          if (summary != null) {
            return deliver(scheduler, lease, whole, summary, renewal);
          }
          // A store that has no room for a summary either has nothing against the result's size.
          keep(lease, e.kind() == StoreException.Kind.FULL ? whole : call, Lane.REPEAT, NO_RENEWAL);
          return completedFuture(Delivery.PENDING);
        });
  }

  /** The same for a caller that blocks. */
  public void deliver(Lease lease, FinalCall call, Ticker.Job renewal) {
    var unused = Stages.result(deliver(Scheduler.BLOCKING, lease, call, renewal));
  }

  /**
   * Releases a claim that failed but may have landed, or may land yet. Left alone, it would keep
   * others out for a lease, and then read as a run whose outcome is unknown.
   */
  public void releaseIfUnsure(Lease lease, StoreException claimFailure) {
    if (claimFailure.kind() == StoreException.Kind.UNSURE) {
      add(lease, FinalCall.release(lease));
    }
  }

  /** Delivers a final call in the background. */
  public void add(Lease lease, FinalCall call) {
    keep(lease, call, Lane.ENDING, NO_RENEWAL);
  }

  public boolean isFull() {
    return bytes.get() > budget;
  }

  /** Whole results get half of the budget, so that they cannot crowd out the small final calls. */
  private void keep(Lease lease, FinalCall call, Lane lane, Ticker.Job renewal) {
    var retry = new Retry(lease, call, lane, renewal);
    FinalCall summary = bytes.addAndGet(retry.weight()) > budget / 2 ? call.summary() : null;
    if (summary != null) {
      bytes.addAndGet(-retry.weight());
      logSummary(lease, "too many results wait for the store");
      keep(lease, summary, lane, renewal);
    } else {
      ticker.put(lease.owner(), retry);
      retry.tick(System.nanoTime());
    }
  }

  private void logSummary(Lease lease, String reason) {
    summarised.warn(
        () ->
            "A run is recorded without its result, because "
                + reason
                + ": reference "
                + lease.id().reference());
  }

  private static void landed(Lease lease, FinalCall call, boolean applied) {
    if (!applied && call.refusalIsAlarming()) {
      log.error(
          "A run finished after its record went to another owner, so its result is dropped and the"
              + " work may have been done twice: reference {}",
          lease.id().reference());
    }
  }

  private final class Retry implements Ticker.Job {
    private final AtomicBoolean underWay = new AtomicBoolean();
    private final AtomicInteger timeouts = new AtomicInteger();
    private final Lease lease;
    private final FinalCall call;
    private final long deadline;
    private volatile Lane lane;
    private volatile Ticker.Job renewal;
    private volatile boolean linkInDoubt;

    /** If set, it is tried once in place of the call, which the store has had no room for. */
    private volatile @Nullable FinalCall summary;

    private volatile long summaryDue;
    private volatile long sentAt;
    private volatile long due = System.nanoTime();
    private volatile long pause = FIRST_PAUSE;

    Retry(Lease lease, FinalCall call, Lane lane, Ticker.Job renewal) {
      this.lease = lease;
      this.call = call;
      this.lane = lane;
      this.renewal = renewal;
      summaryDue = lane == Lane.REPEAT ? due + patience() : due;
      deadline =
          due + Math.min(LONGEST.toNanos(), lease.duration().plus(lease.retention()).toNanos());
    }

    /** How long a full store is given to find room for a result, before each try of its summary. */
    private long patience() {
      return lease.duration().toNanos() / 3;
    }

    long weight() {
      return (long) call.size() + OVERHEAD_BYTES;
    }

    @Override
    public void tick(long now) {
      renewal.tick(now);
      if (now - due < 0 || !underWay.compareAndSet(false, true)) {
        return;
      }
      if (lane == Lane.REPEAT && !repeating.tryAcquire()) {
        underWay.set(false);
      } else if (linkInDoubt) {
        // Another copy would only queue behind the last. A small call shows when that has passed.
        send("renew", s -> s.renew(lease), 0, renewed -> linkWorks());
      } else {
        FinalCall next = requireNonNullElse(summary, call);
        summary = null;
        send(next.operation(), target -> sendEnding(next, target), next.size(), this::answered);
      }
    }

    private CompletableFuture<Boolean> sendEnding(FinalCall next, Store target) {
      renewal = NO_RENEWAL;
      sentAt = System.nanoTime();
      return next.command().apply(target);
    }

    private void send(
        String operation,
        StoreCalls.Command<Boolean> command,
        int size,
        Consumer<Boolean> onAnswer) {
      store
          .limited()
          .send(
              lane,
              size,
              operation,
              command,
              answer -> {
                tried();
                onAnswer.accept(answer);
              },
              failure -> {
                tried();
                failed(failure);
              });
    }

    private void tried() {
      if (lane == Lane.REPEAT) {
        repeating.release();
      }
      lane = Lane.REPEAT;
    }

    private void answered(Boolean applied) {
      landed(lease, call, applied);
      drop();
    }

    /**
     * A small call has worked, so the result timed out because of its size. A summary does not
     * replace a copy that landed.
     */
    private void linkWorks() {
      linkInDoubt = false;
      FinalCall less = timeouts.incrementAndGet() >= MOST_LARGE_TIMEOUTS ? call.summary() : null;
      if (less != null) {
        logSummary(lease, "that takes longer than store-timeout to reach the store");
        replaceWith(less);
      } else {
        underWay.set(false);
      }
    }

    private void failed(StoreException failure) {
      long now = System.nanoTime();
      if (now - deadline > 0 && call.smaller() != null && !call.isCompletion()) {
        replaceWith(call.smaller().get());
      } else if (now - deadline > 0) {
        log.error(
            "Gave up on '{}' for reference {}: {}",
            call.operation(),
            lease.id().reference(),
            failure.getMessage());
        drop();
      } else {
        if (failure.kind() == StoreException.Kind.FULL && now - summaryDue >= 0) {
          summary = call.summary();
          summaryDue = now + patience();
        }
        if (call.size() >= LARGE_BYTES && now - sentAt >= store.timeout().toNanos()) {
          linkInDoubt = true;
        }
        due = now + pause;
        pause = Math.min(pause * 2, LONGEST_PAUSE);
        underWay.set(false);
      }
    }

    private void replaceWith(FinalCall smaller) {
      add(lease, smaller);
      drop();
    }

    private void drop() {
      bytes.addAndGet(-weight());
      ticker.remove(lease.owner(), this);
    }
  }
}

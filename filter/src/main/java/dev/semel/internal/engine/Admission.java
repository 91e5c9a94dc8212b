package dev.semel.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.Decision;
import dev.semel.internal.Threads;
import dev.semel.internal.settings.SettingException;
import dev.semel.store.StoreException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Decides calls: claims the record, and applies {@code store-down} and {@code wait} to the answer.
 */
final class Admission {
  /** Each waiter holds a request thread. This is half of Tomcat's and Jetty's default pool. */
  private static final int MAX_WAITERS = 100;

  private static final long FIRST_POLL = MILLISECONDS.toNanos(5);
  private static final long LONGEST_POLL = MILLISECONDS.toNanos(100);

  private final RareLog unguarded = new RareLog(LoggerFactory.getLogger(Engine.class));
  private final Semaphore waiters = new Semaphore(MAX_WAITERS);
  private final AtomicInteger deciding = new AtomicInteger();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final Parts parts;
  private final @Nullable TransactionalClaims transactionalClaims;
  private volatile @Nullable Supervisor supervisor;

  Admission(Parts parts, @Nullable TransactionalClaims transactionalClaims) {
    this.parts = parts;
    this.transactionalClaims = transactionalClaims;
  }

  void check(Policy policy) {
    if (policy.transactional()) {
      transactionalClaims().check();
    }
  }

  void supervise(Supervisor supervisor) {
    this.supervisor = supervisor;
  }

  Verdict decide(Call call, @Nullable Inquiry inquiry) {
    deciding.incrementAndGet();
    try {
      if (closed.get()) {
        return new Verdict.Refuse(Decision.STORE_UNAVAILABLE);
      }
      Supervisor watching = supervisor;
      Decision forced = watching == null ? null : watching.decide(call);
      return forced != null ? new Verdict.Refuse(forced) : askStore(call, inquiry);
    } finally {
      deciding.decrementAndGet();
    }
  }

  /** Refuses every call from now on. False if it did so already. */
  boolean close() {
    return !closed.getAndSet(true);
  }

  /** The calls that are being decided, and the runs whose end the store does not have yet. */
  int unrecorded() {
    return deciding.get()
        + parts.upkeep().size()
        + (transactionalClaims == null ? 0 : transactionalClaims.size());
  }

  private Verdict askStore(Call call, @Nullable Inquiry inquiry) {
    Verdict verdict;
    try {
      verdict = claim(call, inquiry);
    } catch (StoreException e) {
      return withoutStore(call, e);
    }
    boolean waits = verdict.decision() == Decision.IN_PROGRESS && !call.policy().maxWait().isZero();
    return waits && waiters.tryAcquire() ? awaitOwner(call, inquiry, verdict) : verdict;
  }

  private Verdict claim(Call call, @Nullable Inquiry inquiry) {
    return call.policy().transactional()
        ? transactionalClaims().make(call)
        : new Claim(parts, call, inquiry).make();
  }

  private Verdict withoutStore(Call call, StoreException failure) {
    if (!call.policy().passWhenStoreDown()) {
      return new Verdict.Refuse(Decision.STORE_UNAVAILABLE);
    }
    unguarded.warn(
        () ->
            "Running a request on "
                + call.route()
                + " unguarded, as store-down is 'pass': "
                + failure.getMessage());
    return new Verdict.Unguarded(
        new CurrentAttempt(call, call.hashed() ? parts.owners().next() : 0, false, null));
  }

  /** Claims again and again, so that a waiter runs if the owner frees the key. */
  private Verdict awaitOwner(Call call, @Nullable Inquiry inquiry, Verdict inProgress) {
    long deadline = System.nanoTime() + call.policy().maxWait().toNanos();
    try {
      for (long poll = FIRST_POLL;
          Threads.pause(poll, deadline) && !closed.get();
          poll = Math.min(poll * 2, LONGEST_POLL)) {
        Verdict verdict = claim(call, inquiry);
        if (verdict.decision() != Decision.IN_PROGRESS) {
          return verdict;
        }
      }
      return inProgress;
    } catch (StoreException e) {
      // The key is known to be taken, so even store-down=pass must not run it.
      return inProgress;
    } finally {
      waiters.release();
    }
  }

  private TransactionalClaims transactionalClaims() {
    if (transactionalClaims == null) {
      throw new SettingException(
          "'transactional' needs the PostgreSQL store. In Spring set 'store' to 'datasource', and"
              + " elsewhere to a jdbc:postgresql:// URL.");
    }
    return transactionalClaims;
  }
}

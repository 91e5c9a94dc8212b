package dev.semel.internal.engine;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.Attempt;
import dev.semel.Decision;
import dev.semel.internal.Threads;
import dev.semel.internal.delivery.RareLog;
import dev.semel.internal.settings.SettingException;
import dev.semel.store.RecordId;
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
  private final EngineContext parts;
  private final @Nullable TransactionalClaims transactionalClaims;
  private volatile @Nullable CallInterceptor interceptor;

  Admission(EngineContext parts, @Nullable TransactionalClaims transactionalClaims) {
    this.parts = parts;
    this.transactionalClaims = transactionalClaims;
  }

  void check(Policy policy) {
    if (policy.transactional()) {
      transactionalClaims().check();
    }
  }

  void intercept(CallInterceptor interceptor) {
    this.interceptor = interceptor;
  }

  Verdict decide(Call call, @Nullable Inquiry inquiry) {
    return requireNonNull(decide(call, () -> claim(call, inquiry)));
  }

  /** Decides a transactional call if it is a duplicate. Null if it must go on to be claimed. */
  @Nullable Verdict peek(Call call) {
    return decide(call, () -> transactionalClaims().peek(call));
  }

  /** One try at the store, which throws {@link StoreException} if that fails. */
  private interface Lookup {
    @Nullable Verdict make();
  }

  private @Nullable Verdict decide(Call call, Lookup lookup) {
    deciding.incrementAndGet();
    try {
      if (closed.get()) {
        return new Verdict.Refuse(Decision.STORE_UNAVAILABLE);
      }
      CallInterceptor watching = interceptor;
      Decision forced = watching == null ? null : watching.decide(call);
      return forced != null ? new Verdict.Refuse(forced) : askStore(call, lookup);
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

  private @Nullable Verdict askStore(Call call, Lookup lookup) {
    Verdict verdict;
    try {
      if (call.alias() != null) {
        throw new StoreException(
            StoreException.Kind.REFUSED, "the caller's alias could not be read");
      }
      verdict = lookup.make();
    } catch (StoreException e) {
      return withoutStore(call, e);
    }
    boolean waits = isInProgress(verdict) && !call.policy().maxWait().isZero();
    return waits && waiters.tryAcquire() ? awaitOwner(call, lookup) : verdict;
  }

  private static boolean isInProgress(@Nullable Verdict verdict) {
    return verdict != null && verdict.decision() == Decision.IN_PROGRESS;
  }

  private Verdict claim(Call call, @Nullable Inquiry inquiry) {
    if (call.policy().transactional()) {
      return transactionalClaims().make(call);
    }
    RecordId fallback = call.fallback();
    return fallback == null
        ? new Claim(parts, call, inquiry).make()
        : new SharedRecord(parts, call, fallback, inquiry).claim();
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
    return new Verdict.Unguarded(unclaimed(call));
  }

  /** The attempt of a call that holds no record. */
  Attempt unclaimed(Call call) {
    return new CurrentAttempt(call, call.hashed() ? parts.owners().next() : 0, false, null);
  }

  /** Claims again and again, so that a waiter runs if the owner frees the key. */
  private @Nullable Verdict awaitOwner(Call call, Lookup lookup) {
    var inProgress = new Verdict.Refuse(Decision.IN_PROGRESS);
    long deadline = System.nanoTime() + call.policy().maxWait().toNanos();
    try {
      for (long poll = FIRST_POLL;
          Threads.pause(poll, deadline) && !closed.get();
          poll = Math.min(poll * 2, LONGEST_POLL)) {
        Verdict verdict = lookup.make();
        if (!isInProgress(verdict)) {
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

package dev.semel.internal.run;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.Attempt;
import dev.semel.Decision;
import dev.semel.internal.delivery.RareLog;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.settings.SettingException;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Decides calls: claims the record, and applies {@code store-down} and {@code wait} to the answer.
 */
public final class Admission {
  /** Of callers that block. This is half of Tomcat's and Jetty's default pool of threads. */
  private static final int MAX_WAITERS = 100;

  private static final long FIRST_POLL = MILLISECONDS.toNanos(5);
  private static final long LONGEST_POLL = MILLISECONDS.toNanos(100);

  private final RareLog warnings = new RareLog(LoggerFactory.getLogger(Admission.class));
  private final Semaphore waiters = new Semaphore(MAX_WAITERS);
  private final AtomicInteger deciding = new AtomicInteger();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final EngineContext context;
  private final @Nullable TransactionalClaims transactionalClaims;

  public Admission(EngineContext context, @Nullable TransactionalClaims transactionalClaims) {
    this.context = context;
    this.transactionalClaims = transactionalClaims;
  }

  public void check(Policy policy) {
    if (policy.transactional()) {
      transactionalClaims().check();
    }
  }

  public CompletableFuture<Optional<Verdict>> decide(
      Scheduler scheduler, Call call, @Nullable Inquiry inquiry) {
    return decide(scheduler, call, () -> claim(scheduler, call, inquiry).thenApply(Optional::of));
  }

  /** Decides a transactional call if it is a duplicate. Null if it must go on to be claimed. */
  public @Nullable Verdict peek(Call call) {
    Lookup lookup = () -> completedFuture(Optional.ofNullable(transactionalClaims().peek(call)));
    return Stages.result(decide(Scheduler.BLOCKING, call, lookup)).orElse(null);
  }

  /** One try at the store, which fails if the store does. Only a peek may be empty. */
  private interface Lookup extends Supplier<CompletableFuture<Optional<Verdict>>> {}

  private CompletableFuture<Optional<Verdict>> decide(
      Scheduler scheduler, Call call, Lookup lookup) {
    deciding.incrementAndGet();
    return Stages.andFinally(
        Stages.start(
            () -> {
              Decision forced = forcedDecision(call);
              return forced != null
                  ? decided(new Verdict.Refuse(forced))
                  : askStore(scheduler, call, lookup);
            }),
        deciding::decrementAndGet);
  }

  private @Nullable Decision forcedDecision(Call call) {
    if (closed.get()) {
      return Decision.STORE_UNAVAILABLE;
    }
    CallInterceptor watching = context.extensions().interceptor;
    return watching == null ? null : watching.decide(call);
  }

  /** Refuses every call from now on. False if it did so already. */
  public boolean close() {
    return !closed.getAndSet(true);
  }

  /** The calls that are being decided, and the runs whose end the store does not have yet. */
  public int unrecorded() {
    return deciding.get()
        + context.ticker().size()
        + (transactionalClaims == null ? 0 : transactionalClaims.size());
  }

  private CompletableFuture<Optional<Verdict>> askStore(
      Scheduler scheduler, Call call, Lookup lookup) {
    CompletableFuture<Optional<Verdict>> first =
        call.sender().alias() == null
            ? context
                .extensions()
                .namespaceOwner
                .verify(scheduler)
                .thenCompose(ours -> lookup.get())
            : failedFuture(
                new StoreException(
                    StoreException.Kind.REFUSED, "the caller's alias could not be read"));
    CompletableFuture<Optional<Verdict>> answered =
        Stages.onStoreFailure(first, e -> decided(withoutStore(call, e)));
    return call.policy().maxWait().isZero()
        ? answered
        : answered.thenCompose(
            verdict -> isInProgress(verdict) ? awaitOwner(scheduler, call, lookup) : answered);
  }

  private static boolean isInProgress(Optional<Verdict> verdict) {
    return verdict.isPresent() && verdict.get().decision() == Decision.IN_PROGRESS;
  }

  private static CompletableFuture<Optional<Verdict>> decided(Verdict verdict) {
    return completedFuture(Optional.of(verdict));
  }

  private CompletableFuture<Verdict> claim(
      Scheduler scheduler, Call call, @Nullable Inquiry inquiry) {
    RecordId pointer = call.sender().pointer();
    return pointer == null
        ? claim(scheduler, call, inquiry, store -> {})
        : new Pointers(context)
            .claim(
                scheduler,
                call,
                pointer,
                write -> claim(scheduler, call, inquiry, write::sendTo),
                other -> claim(scheduler, other, inquiry));
  }

  /** What goes {@code alongside} is sent with the claim, and nobody waits for it here. */
  private CompletableFuture<Verdict> claim(
      Scheduler scheduler, Call call, @Nullable Inquiry inquiry, Consumer<Store> alongside) {
    if (call.policy().transactional()) {
      return completedFuture(transactionalClaims().make(call, alongside));
    }
    return new Claim(context, scheduler, call, inquiry, next -> claim(scheduler, next, inquiry))
        .make(alongside);
  }

  private Verdict withoutStore(Call call, StoreException failure) {
    if (failure.kind() == StoreException.Kind.MISCONFIGURED) {
      warnings.warn(() -> "Cannot use the store: " + failure.getMessage());
    }
    if (!call.policy().passWhenStoreDown()) {
      return new Verdict.Refuse(Decision.STORE_UNAVAILABLE);
    }
    warnings.warn(
        () ->
            "Running a request on "
                + call.route()
                + " unguarded, as store-down is 'pass': "
                + failure.getMessage());
    return new Verdict.Unguarded(unclaimed(call));
  }

  /** The attempt of a call that holds no record. */
  public Attempt unclaimed(Call call) {
    return new CurrentAttempt(call, call.isHashed() ? context.owners().next() : 0, false, null);
  }

  /** Claims again and again, so that a waiter runs if the owner frees the key. */
  private CompletableFuture<Optional<Verdict>> awaitOwner(
      Scheduler scheduler, Call call, Lookup lookup) {
    var inProgress = new Verdict.Refuse(Decision.IN_PROGRESS);
    int threads = scheduler.holdsThread() ? 1 : 0;
    if (!waiters.tryAcquire(threads)) {
      return decided(inProgress);
    }
    long deadline = System.nanoTime() + call.policy().maxWait().toNanos();
    var poll = new AtomicLong(FIRST_POLL);
    var latest = new AtomicReference<Optional<Verdict>>(Optional.of(inProgress));
    CompletableFuture<Optional<Verdict>> waited =
        Stages.repeat(
                () ->
                    scheduler
                        .pause(
                            poll.getAndUpdate(last -> Math.min(last * 2, LONGEST_POLL)), deadline)
                        .thenCompose(
                            inTime ->
                                inTime && !closed.get()
                                    ? askAgain(lookup, latest)
                                    : completedFuture(false)))
            .thenApply(over -> latest.get());
    // The key is known to be taken, so even store-down=pass must not run it.
    return Stages.andFinally(
        Stages.onStoreFailure(waited, e -> decided(inProgress)), () -> waiters.release(threads));
  }

  /** Notes the answer, and says whether the key is still taken. */
  private static CompletableFuture<Boolean> askAgain(
      Lookup lookup, AtomicReference<Optional<Verdict>> latest) {
    return lookup
        .get()
        .thenApply(
            verdict -> {
              latest.set(verdict);
              return isInProgress(verdict);
            });
  }

  private TransactionalClaims transactionalClaims() {
    if (transactionalClaims == null) {
      throw new SettingException(
          "'transactional' needs the PostgreSQL store or the MySQL store. In Spring set 'store' to"
              + " 'datasource', and elsewhere to a jdbc:postgresql://, jdbc:mysql:// or"
              + " jdbc:mariadb:// URL.");
    }
    return transactionalClaims;
  }
}

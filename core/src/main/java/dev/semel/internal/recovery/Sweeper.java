package dev.semel.internal.recovery;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.semel.internal.Threads;
import dev.semel.internal.delivery.RareLog;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.RunNote;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.HandOver;
import dev.semel.internal.run.Listings;
import dev.semel.internal.run.Pointers;
import dev.semel.internal.run.RunStatus;
import dev.semel.store.Lease;
import dev.semel.store.ListTotals;
import dev.semel.store.Listing;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks after the unsettled runs of all nodes, on a thread of its own: lists those that are lost,
 * has due ones resumed, drops the bodies of old 5xx, and counts.
 */
public final class Sweeper {
  private static final Logger log = LoggerFactory.getLogger(Sweeper.class);
  private static final int BATCH = 100;

  /** Enough for the places in a {@link ResumeRoom}, and for the runs that are being taken over. */
  private static final int FEW_DUE = 16;

  /** Enough to see past those that are due and cannot be resumed here and now. */
  private static final int MANY_DUE = 400;

  /** A backlog of one kind of work leaves room for the others. */
  private static final int MOST_BATCHES = 20;

  private static final Duration CALL_LIMIT = Duration.ofSeconds(15);
  private static final long LONGEST_BETWEEN_COUNTS = Duration.ofSeconds(15).toNanos();

  private final RareLog failures = new RareLog(log);
  private final Thread thread = Threads.named("semel-sweep").newThread(this::work);
  private final Semaphore wakes = new Semaphore(0);
  private final AtomicBoolean sweepIsAsked = new AtomicBoolean();
  private final ListedRecords listed;
  private final EngineContext context;
  private final Store store;
  private final Resumer resumer;
  private final String namespace;
  private final Duration interval;
  private long countDue = System.nanoTime();
  private volatile boolean stopped;

  public Sweeper(
      EngineContext context, Store store, Resumer resumer, String namespace, Duration interval) {
    this.context = context;
    listed = new ListedRecords(context);
    this.resumer = resumer;
    this.namespace = namespace;
    this.interval = interval;
    this.store = store;
  }

  public void start() {
    thread.start();
  }

  /** Sweeps now, and not only when the interval is over. */
  public void wake() {
    sweepIsAsked.set(true);
    wakes.release();
  }

  public void stop() {
    stopped = true;
    wake();
  }

  private void work() {
    while (!stopped) {
      resumer.forgetSetbacks();
      // One part may fail for long, as while a shard is down, and must not stop the others.
      boolean behind = tried(() -> inBatches(() -> store.lost(namespace, BATCH), this::enlist));
      behind |= tried(this::resumeDue);
      behind |=
          tried(
              () ->
                  inBatches(
                      () -> store.due(namespace, Set.of(Listings.BODIES), BATCH), this::dropBody));
      behind |= tried(this::count);
      behind |= tried(this::reportLosses);
      if (!behind) {
        resumeUntilNextSweep();
      }
    }
  }

  /** Fills each place that a resumed run leaves, so that a backlog drains at the store's pace. */
  private void resumeUntilNextSweep() {
    long next = System.nanoTime() + interval.toNanos();
    try {
      while (next - System.nanoTime() > 0
          && wakes.tryAcquire(next - System.nanoTime(), NANOSECONDS)) {
        var unused = wakes.drainPermits();
        if (sweepIsAsked.getAndSet(false)) {
          return;
        }
        var unusedToo = tried(this::resumeDue);
      }
    } catch (InterruptedException e) {
      stopped = true;
    }
  }

  /** A part of the sweep says whether it has work left over. */
  private boolean tried(BooleanSupplier part) {
    try {
      return !stopped && part.getAsBoolean();
    } catch (StoreException e) {
      if (!stopped && !context.resumable().isShuttingDown()) {
        failures.warn(() -> "A sweep for lost runs failed: " + e.getMessage());
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      failures.warn(() -> "A sweep for lost runs failed", e);
    }
    return false;
  }

  private boolean resumeDue() {
    if (offerDue(FEW_DUE)) {
      var unused = offerDue(MANY_DUE);
    }
    return false;
  }

  /** True if more runs may be due, and a place is still free. */
  private boolean offerDue(int limit) {
    Set<String> queues = resumer.queuesWithRoom();
    if (queues.isEmpty()) {
      return false;
    }
    List<UnsettledRun> due = await(() -> store.due(namespace, queues, limit));
    return resumer.offer(due, limit, wakes::release);
  }

  /** The action says whether it has dealt with the run, so that the next batch will not have it. */
  private boolean inBatches(
      Supplier<CompletableFuture<List<UnsettledRun>>> source,
      Function<UnsettledRun, CompletableFuture<Boolean>> action) {
    for (int i = 0; i < MOST_BATCHES; i++) {
      List<UnsettledRun> batch = await(source);
      List<CompletableFuture<Boolean>> dealtWith = batch.stream().map(action).toList();
      var unused =
          await(() -> CompletableFuture.allOf(dealtWith.toArray(CompletableFuture<?>[]::new)));
      if (stopped
          || batch.size() < BATCH
          || dealtWith.stream().noneMatch(CompletableFuture::join)) {
        return false;
      }
    }
    return true;
  }

  private CompletableFuture<Boolean> enlist(UnsettledRun run) {
    StoredRecord found = run.record();
    if (context.ticker().has(found.owner())) {
      return completedFuture(false);
    }
    Entry entry;
    try {
      entry = listed.outlineOrWhole(run).orElseGet(() -> context.codec().decode(found.data()));
      var unused = entry.unfinished();
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.UNREADABLE) {
        throw e;
      }
      return enlist(run, Listings.unknown(), RunStatus.unreadable(run.id(), found.state(), e));
    }
    RunNote note = entry.note();
    if (note != null && note.kind() == RunNote.Kind.ALIAS) {
      var lease = new Lease(run.id(), found.owner(), interval, note.keep());
      new Pointers(context).finish(lease, entry);
      return completedFuture(false);
    }
    new Pointers(context).outlast(run.id(), entry);
    if (note != null && HandOver.isWaiting(entry)) {
      var lease = new Lease(run.id(), found.owner(), interval, note.keep());
      context.backlog().add(lease, context.finalCalls(lease).abandonment(entry));
      return completedFuture(false);
    }
    return enlist(run, Listings.of(entry), RunStatus.of(run.id(), found.state(), entry, List.of()));
  }

  private CompletableFuture<Boolean> enlist(UnsettledRun run, Listing listing, RunStatus status) {
    return store
        .enlist(run.id(), run.record().owner(), listing)
        .thenApply(
            first -> {
              if (first) {
                context.doubts().lost(status);
              }
              return first;
            });
  }

  private CompletableFuture<Boolean> dropBody(UnsettledRun run) {
    long owner = run.record().owner();
    StoredRecord found = listed.whole(run).orElse(null);
    if (found == null) {
      return completedFuture(false);
    }
    try {
      Entry opened = context.codec().opened(run.id(), context.codec().decode(found.data()));
      return found.state() == StoredRecord.State.COMPLETED
          ? store.rewrite(
              run.id(),
              owner,
              context.codec().encode(run.id(), Operator.withoutResult(opened, new byte[0])))
          : store.enlist(run.id(), owner, Listings.of(opened));
    } catch (StoreException unreadable) {
      return store.enlist(
          run.id(), owner, new Listing(null, Listings.BODIES, Resumer.IF_UNREADABLE));
    }
  }

  private boolean reportLosses() {
    await(() -> store.losses(namespace))
        .ifPresent(
            span -> {
              log.error(
                  "{} has come back without some of its records. Those written from {} to {} may be"
                      + " lost, and a retry of their keys runs again. Have the server keep its"
                      + " data: for Redis, set appendonly yes.",
                  store,
                  span.from(),
                  span.to());
              context.events().tell(listener -> listener.recordsLost(span));
            });
    return false;
  }

  /** Counting a long list takes a while, and is given a fiftieth of the time. */
  private boolean count() {
    long start = System.nanoTime();
    if (start - countDue < 0 || !context.events().areHeard()) {
      return false;
    }
    ListTotals totals = await(() -> store.totals(namespace));
    countDue = start + Math.min(50 * (System.nanoTime() - start), LONGEST_BETWEEN_COUNTS);
    Instant now = context.clock().now();
    Instant oldest = totals.oldest();
    Duration age =
        oldest == null || oldest.isAfter(now) ? Duration.ZERO : Duration.between(oldest, now);
    context.events().tell(listener -> listener.unsettledCounted(totals.count(), age));
    return false;
  }

  private <T> T await(Supplier<CompletableFuture<T>> call) {
    return Stages.result(
        context.store().quietly(Scheduler.BLOCKING, same -> call.get(), CALL_LIMIT));
  }
}

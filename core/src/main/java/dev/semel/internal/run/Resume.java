package dev.semel.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.Decision;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.StepEntry;
import dev.semel.store.Lease;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;

/** Takes a lapsed resumable record over, and loads the steps of its run. */
public final class Resume {
  private final EngineContext context;
  private final Scheduler scheduler;
  private final Call call;
  private final boolean inBackground;

  public Resume(EngineContext context, Scheduler scheduler, Call call, boolean inBackground) {
    this.context = context;
    this.scheduler = scheduler;
    this.call = call;
    this.inBackground = inBackground;
  }

  public CompletableFuture<Verdict> of(StoredRecord found, Entry lapsed) {
    Resumption before = requireNonNull(lapsed.resumption());
    Entry entry = taken(lapsed, before);
    Lease lease = context.newLease(call);
    long start = context.clock().nanos();
    return TakeOver.then(
        new TakeOver(context, scheduler, lease)
            .ofLapsed(found, context.codec().encode(call.id(), entry), lapsed),
        () -> {
          var hold = new LeaseHold(context, scheduler, call, lease, entry, start, true);

          return Stages.onStoreFailure(
              logOf(context, scheduler, lease, before).thenApply(log -> proceed(hold, lapsed, log)),
              failure -> giveBack(hold, failure));
        });
  }

  /**
   * A run's log, for the owner that has just taken it over. It adds the entry that may be missing.
   */
  public static CompletableFuture<SortedMap<Integer, byte[]>> logOf(
      EngineContext context, Scheduler scheduler, Lease lease, Resumption resumption) {

    Resumption.Unconfirmed last = resumption.unconfirmed();
    CompletableFuture<?> whole =
        last == null
            ? completedFuture(true)
            : context
                .store()
                .call(
                    scheduler,
                    "step",
                    store -> store.appendStep(lease, last.number(), last.data()));
    return whole.thenCompose(
        any -> context.store().call(scheduler, "steps", store -> store.steps(lease.id())));
  }

  /**
   * What the record says should this try be lost too. It counts from its start, so that a crash
   * counts.
   */
  private Entry taken(Entry lapsed, Resumption before) {
    int tries = before.tries() + (inBackground ? 1 : 0);
    Duration pause =
        before.hasInput() ? requireNonNull(call.policy().resume()).pauseAfter(tries) : null;
    return lapsed
        .with(new Entry.Unfinished(Loss.SILENCE, call.policy().retention()))
        .noted(requireNonNull(lapsed.note()).with(before.next(tries, pause)));
  }

  private Verdict proceed(LeaseHold hold, Entry lapsed, SortedMap<Integer, byte[]> log) {
    hold.resumeFrom(log, inBackground);
    Resumption before = requireNonNull(lapsed.resumption());
    if (before.began()
        && (before.kind() != Resumption.Kind.MARKED || !StepEntry.latest(log.values()).isEmpty())) {
      hold.attempt()
          .progress()
          .beganEarlier(call.id().reference(), requireNonNull(lapsed.note()), context.clock());
    } else {
      hold.earlierRunDidNothing();
    }
    context
        .events()
        .tell(listener -> listener.runResumed(call.route(), call.id().reference(), inBackground));
    return hold.proceed();
  }

  private CompletableFuture<Verdict> giveBack(LeaseHold hold, StoreException failure) {
    return hold.free()
        .thenCompose(
            released ->
                failure.kind() == StoreException.Kind.UNREADABLE
                    ? failedFuture(failure)
                    : completedFuture(new Verdict.Refuse(Decision.STORE_UNAVAILABLE)));
  }
}

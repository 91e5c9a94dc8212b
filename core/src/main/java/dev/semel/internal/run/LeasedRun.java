package dev.semel.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.Decision;
import dev.semel.internal.delivery.Backlog.Delivery;
import dev.semel.internal.delivery.Backlog.FinalCall;
import dev.semel.internal.delivery.Renewal;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Result;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.RunInput;
import dev.semel.internal.record.RunNote;
import dev.semel.store.Lease;
import dev.semel.store.StoredRecord;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A run under a lease. Any thread may end it, and no end throws for a store failure: the work is
 * done, so the caller must get its real result.
 */
public final class LeasedRun implements Run {
  private final AtomicBoolean ended = new AtomicBoolean();
  private final EngineContext context;
  private final Call call;
  private final Lease lease;
  private final Entry entry;
  private final CurrentAttempt attempt;
  private final Renewal renewal;

  /** Puts an earlier run's doubt back as it was. Null if no earlier run is in doubt. */
  private volatile @Nullable Supplier<FinalCall> earlierDoubt;

  private volatile @Nullable Journal journal;
  private volatile boolean announced;

  /** The entry is unfinished, and as the record has it. */
  LeasedRun(
      EngineContext context,
      Call call,
      Lease lease,
      Entry entry,
      long claimedAt,
      boolean takenOver) {
    this.context = context;
    this.call = call;
    this.lease = lease;
    this.entry = entry;
    earlierDoubt = takenOver ? () -> finalCalls().abandonment(entry) : null;
    attempt = new CurrentAttempt(call, entry.nonce(), takenOver, null);
    renewal =
        new Renewal(
            context.store(),
            context.ticker(),
            call.route(),
            lease,
            claimedAt,
            call.policy().maxRun());
    context.ticker().put(lease.owner(), renewal);
    context.ticker().runBegan(lease.id());
    attempt.setHoldsLease(true);
  }

  @Override
  public CurrentAttempt attempt() {
    return attempt;
  }

  @Override
  public long nanosLeft() {
    return renewal.nanosLeft();
  }

  @Override
  public void report(Decision decision) {
    context
        .events()
        .tell(listener -> listener.decided(decision, call.route(), call.id().reference()));
  }

  /** Gives a resumable run the steps that its earlier tries have logged. */
  void resumeFrom(SortedMap<Integer, byte[]> log, boolean inBackground) {
    var steps = new Journal(context, call, lease, attempt, log, inBackground);
    journal = steps;
    attempt.keepStepsIn(steps);
    context.resumable().add(this);
  }

  /** The stored input of a run that any node may resume. */
  public @Nullable RunInput input() {
    Resumption resumption = entry.resumption();
    return resumption == null || !resumption.hasInput()
        ? null
        : context.codec().seals().inputOf(call.id(), resumption);
  }

  @Override
  public void complete(Result result) {
    var unused = Stages.result(complete(Scheduler.BLOCKING, result));
  }

  /** True once the store has confirmed the result. */
  public CompletableFuture<Boolean> complete(Scheduler scheduler, Result result) {
    if (attempt.isDeclaredUnknown()) {
      return abandon(scheduler, Loss.EXCEPTION).thenApply(any -> false);
    }
    return attempt.isReleased() ? release(scheduler) : storeResult(scheduler, result);
  }

  /** Stores a 5xx for retries, and lists the run as unsettled. */
  public CompletableFuture<Boolean> completeInDoubt(Scheduler scheduler, Result result) {
    return end(
        scheduler,
        () -> {
          var error =
              new RunNote.StoredError(
                  context.clock().now(), call.policy().retention(), result.summary().get(), false);
          Entry inDoubt = entry.noted(note().with(error));
          reportUnsettled(StoredRecord.State.COMPLETED, inDoubt);
          return finalCalls().completionInDoubt(inDoubt, result);
        });
  }

  @Override
  public void release() {
    var unused = Stages.result(release(Scheduler.BLOCKING));
  }

  /** The key is not freed if a step has begun, or nobody knows what this or an earlier run did. */
  public CompletableFuture<Boolean> release(Scheduler scheduler) {
    if (attempt.isDeclaredUnknown() || attempt.progress().hasBegun()) {
      return abandon(scheduler, Loss.EXCEPTION);
    }
    Supplier<FinalCall> restore = earlierDoubt;
    CompletableFuture<Boolean> released =
        end(scheduler, restore != null ? restore : () -> FinalCall.release(lease));
    return journal == null
        ? released
        : released.thenCompose(applied -> applied ? isGone(scheduler) : released);
  }

  /** A release does not say whether another node has taken the run, and is finishing it. */
  private CompletableFuture<Boolean> isGone(Scheduler scheduler) {
    return Stages.onStoreFailure(
        context
            .store()
            .call(scheduler, "find", store -> store.find(call.id()))
            .thenApply(Optional::isEmpty),
        failure -> completedFuture(false));
  }

  @Override
  public void abandon(Loss loss) {
    var unused = Stages.result(abandon(Scheduler.BLOCKING, loss));
  }

  public CompletableFuture<Boolean> abandon(Scheduler scheduler, Loss loss) {
    if (attempt.isReleased() && loss != Loss.CUT_OFF) {
      return release(scheduler);
    }
    return end(scheduler, () -> abandonment(loss));
  }

  /**
   * Stops a resumable run that is still at work, so that another node need not wait for its lease.
   */
  void handOn() {
    requireNonNull(journal).handOn();
    if (ended.compareAndSet(false, true)) {
      context.backlog().add(lease, abandonment(Loss.SILENCE));
      stopRenewing();
    }
  }

  /** Stores a result: that of this run, or what the lost run before it turned out to have done. */
  CompletableFuture<Boolean> storeResult(Scheduler scheduler, Result result) {
    return end(
        scheduler,
        () ->
            finalCalls()
                .completion(
                    entry.with(new Entry.Unfinished(Loss.SILENCE, call.policy().retention())),
                    result));
  }

  /** The earlier run in doubt had a stored 5xx, which its retries must get again. */
  void restoreWith(Supplier<FinalCall> storedError) {
    earlierDoubt = storedError;
  }

  void earlierRunDidNothing() {
    earlierDoubt = null;
  }

  /** The listener has heard that this runs, and so must hear of its end. */
  public void announce() {
    announced = true;
  }

  private FinalCall abandonment(Loss loss) {
    Journal steps = journal;
    RunNote note = note().declared(attempt.isDeclaredUnknown());
    Entry lost =
        entry
            .with(
                new Entry.Unfinished(
                    steps != null && steps.isHandedOn() ? Loss.SILENCE : loss,
                    call.policy().retention()))
            .noted(
                steps == null
                    ? note
                    : note.with(steps.resumptionAfter(requireNonNull(entry.resumption()))));
    if (steps == null || !steps.hasNewOwner()) {
      reportUnsettled(StoredRecord.State.LAPSED, lost);
    }
    return finalCalls().abandonment(lost);
  }

  /** A record of format 1 that was taken over has no note yet. */
  private RunNote note() {
    RunNote note = entry.note();
    return note != null ? note.with((RunNote.StoredError) null) : call.note(context);
  }

  private void reportUnsettled(StoredRecord.State state, Entry unsettled) {
    Journal steps = journal;
    context
        .doubts()
        .ended(
            RunStatus.of(call.id(), state, unsettled, steps == null ? List.of() : steps.inDoubt()),
            !attempt.followsLostRun());
  }

  private FinalCalls finalCalls() {
    return context.finalCalls(lease);
  }

  /** True if the store has applied the final call by the time that the stage ends. */
  private CompletableFuture<Boolean> end(Scheduler scheduler, Supplier<FinalCall> finalCall) {
    if (!ended.compareAndSet(false, true)) {
      return completedFuture(false);
    }
    CompletableFuture<Delivery> delivered =
        Stages.start(() -> context.backlog().deliver(scheduler, lease, finalCall.get(), renewal));
    return Stages.andFinally(delivered, this::stopRenewing).thenApply(this::isApplied);
  }

  private boolean isApplied(Delivery delivery) {
    Journal steps = journal;
    if (steps != null) {
      steps.runEnded(delivery);
    }
    return delivery == Delivery.APPLIED;
  }

  private void stopRenewing() {
    attempt.setHoldsLease(false);
    context.ticker().runEnded(lease.id());
    context.ticker().remove(lease.owner(), renewal);
    if (journal != null) {
      context.resumable().remove(this);
    }
    if (announced) {
      context.events().tell(listener -> listener.runEnded(call.route(), call.id().reference()));
    }
  }
}

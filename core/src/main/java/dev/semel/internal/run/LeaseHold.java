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
import dev.semel.internal.record.Signs;
import dev.semel.store.Lease;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps a key under a lease, which is renewed until the run ends. Any thread may end it. */
final class LeaseHold implements Hold {
  private final AtomicBoolean ended = new AtomicBoolean();
  private final EngineContext context;
  private final Scheduler scheduler;
  private final Call call;
  private final Lease lease;
  private final Entry entry;
  private final CurrentAttempt attempt;
  private final Renewal renewal;

  /** Puts an earlier run's doubt back as it was. Null if no earlier run is in doubt. */
  private volatile @Nullable Supplier<FinalCall> earlierDoubt;

  private volatile boolean announced;

  /** The entry is unfinished, and as the record has it. */
  LeaseHold(
      EngineContext context,
      Scheduler scheduler,
      Call call,
      Lease lease,
      Entry entry,
      long claimedAt,
      boolean takenOver) {
    this.context = context;
    this.scheduler = scheduler;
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

  Verdict proceed() {
    return new Verdict.Proceed(new Run(context, call, this));
  }

  @Override
  public CurrentAttempt attempt() {
    return attempt;
  }

  @Override
  public long nanosLeft() {
    return renewal.nanosLeft();
  }

  /** Gives a resumable run the steps that its earlier tries have logged. */
  void resumeFrom(SortedMap<Integer, byte[]> log, boolean inBackground) {
    attempt.keepStepsIn(
        requireNonNull(context.extensions().stepLogs)
            .make(
                new StepLog.Try(call, lease, attempt, requireNonNull(entry.note()), inBackground),
                log));
    context.resumable().add(this);
  }

  /** The stored input of a run that any node may resume. */
  @Nullable RunInput input() {
    Resumption resumption = entry.resumption();
    return resumption == null || !resumption.hasInput()
        ? null
        : context.codec().seals().inputOf(call.id(), resumption);
  }

  /** A redirect leads to the record of the next request, and so must last as long as that may. */
  @Override
  public CompletableFuture<Boolean> store(Result result, boolean isRedirect) {
    Policy policy = call.policy();
    Duration retention =
        call.leadsOn(isRedirect)
            ? policy.unsettledRetention().plus(policy.maxRun())
            : policy.retention();
    Entry settled =
        call.settled(entry, isRedirect, context.clock().now())
            .with(new Entry.Unfinished(Loss.SILENCE, retention));
    return end(() -> finalCalls().completion(settled, result));
  }

  @Override
  public CompletableFuture<Boolean> storeInDoubt(Result result) {
    return end(
        () -> {
          var error =
              new RunNote.StoredError(
                  context.clock().now(), call.policy().retention(), result.summary().get(), false);
          Entry inDoubt =
              entry
                  .signed(Signs.Kind.ENDED, call.endedAt(error.at()))
                  .noted(note().with(error).with((Resumption) null));
          reportUnsettled(StoredRecord.State.COMPLETED, inDoubt);
          return finalCalls().completionInDoubt(inDoubt, result);
        });
  }

  /** If an earlier run is in doubt, its record is put back instead. */
  @Override
  public CompletableFuture<Boolean> free() {
    Supplier<FinalCall> restore = earlierDoubt;
    CompletableFuture<Boolean> released =
        end(restore != null ? restore : () -> FinalCall.release(lease));
    return attempt.stepLog() == null
        ? released
        : released.thenCompose(applied -> applied ? isGone() : released);
  }

  @Override
  public CompletableFuture<Boolean> doubt(Loss loss) {
    return end(() -> abandonment(loss));
  }

  /**
   * Gives a run that has ended in doubt its result after all. False if another owner has gone on
   * with it.
   */
  CompletableFuture<Boolean> revise(Result result) {
    Lease again = context.newLease(call);
    var had =
        new StoredRecord(
            StoredRecord.State.LAPSED, lease.owner(), context.codec().encode(call.id(), entry));
    return Stages.onStoreFailure(
        new TakeOver(context, scheduler, again)
            .ofLapsed(had, had.data(), entry)
            .thenCompose(
                taken ->
                    taken
                        ? new LeaseHold(
                                context,
                                scheduler,
                                call,
                                again,
                                entry,
                                context.clock().nanos(),
                                true)
                            .store(result, false)
                        : completedFuture(false)),
        failure -> completedFuture(false));
  }

  @Override
  public Scheduler scheduler() {
    return scheduler;
  }

  /**
   * Stops a resumable run that is still at work, so that another node need not wait for its lease.
   */
  void handOn() {
    requireNonNull(attempt.stepLog()).handOn();
    if (ended.compareAndSet(false, true)) {
      context.backlog().add(lease, abandonment(Loss.SILENCE));
      stopRenewing();
    }
  }

  /** The earlier run in doubt had a stored error, which its retries must get again. */
  void restoreWith(Supplier<FinalCall> storedError) {
    earlierDoubt = storedError;
  }

  void earlierRunDidNothing() {
    earlierDoubt = null;
  }

  @Override
  public void announce() {
    announced = true;
  }

  /** A release does not say whether another node has taken the run, and is finishing it. */
  private CompletableFuture<Boolean> isGone() {
    return Stages.onStoreFailure(
        context
            .store()
            .call(scheduler, "find", store -> store.find(call.id()))
            .thenApply(Optional::isEmpty),
        failure -> completedFuture(false));
  }

  private FinalCall abandonment(Loss loss) {
    StepLog steps = attempt.stepLog();
    Interruption why = attempt.progress().interruption();
    // The exception that stops such a run is Semel's own, and no fault of the handler's.
    boolean stoppedFromOutside =
        (steps != null && steps.isHandedOn())
            || (loss != Loss.CUT_OFF
                && why != null
                && why.decision() == Decision.STORE_UNAVAILABLE);
    RunNote note = note().declared(attempt.word() == Report.Word.UNKNOWN);
    Entry lost =
        entry
            .with(
                new Entry.Unfinished(
                    stoppedFromOutside ? Loss.SILENCE : loss, call.policy().retention()))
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
    StepLog steps = attempt.stepLog();
    new Pointers(context).outlast(call.id(), unsettled);
    if (HandOver.isWaiting(unsettled)) {
      return;
    }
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
  private CompletableFuture<Boolean> end(Supplier<FinalCall> finalCall) {
    if (!ended.compareAndSet(false, true)) {
      return completedFuture(false);
    }
    CompletableFuture<Delivery> delivered =
        Stages.start(() -> context.backlog().deliver(scheduler, lease, finalCall.get(), renewal));
    return Stages.andFinally(delivered, this::stopRenewing).thenApply(this::isApplied);
  }

  private boolean isApplied(Delivery delivery) {
    StepLog steps = attempt.stepLog();
    if (steps != null) {
      steps.runEnded(delivery);
    }
    return delivery == Delivery.APPLIED;
  }

  private void stopRenewing() {
    attempt.setHoldsLease(false);
    context.ticker().runEnded(lease.id());
    context.ticker().remove(lease.owner(), renewal);
    if (attempt.stepLog() != null) {
      context.resumable().remove(this);
    }
    if (announced) {
      context.events().tell(listener -> listener.runEnded(call.route(), call.id().reference()));
    }
  }
}

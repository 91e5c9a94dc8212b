package dev.semel.internal.steps;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.Decision;
import dev.semel.Steps;
import dev.semel.internal.LogText;
import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.json.Mappers;
import dev.semel.internal.record.Keys;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.StepEntry;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.CallInterceptor;
import dev.semel.internal.run.CurrentAttempt;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.Interruption;
import dev.semel.internal.run.ResumePolicy;
import dev.semel.internal.run.RunProgress;
import dev.semel.internal.run.StepLog;
import dev.semel.internal.run.Tracing;
import dev.semel.store.Lease;
import java.sql.Connection;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One try's view of a resumable run's steps. It lets one step in at a time, and writes each entry
 * under the run's lease. Once a write is refused or unconfirmed, the run may take no further step.
 */
final class Journal implements StepLog {

  private final Mappers mappers;
  private final EngineContext context;
  private final Call call;
  private final Lease lease;
  private final CurrentAttempt attempt;
  private final RunProgress progress;
  private final boolean inBackground;
  private final StepNames names = new StepNames();

  /** The steps that earlier tries have done, and those that are in doubt. */
  private final Map<String, StepEntry> logged;

  private final AtomicInteger nextNumber;
  private volatile Resumption.@Nullable Unconfirmed unconfirmed;
  private volatile @Nullable StepEntry lastThrown;
  private volatile boolean handedOn;
  private volatile boolean waitsForOperator;
  private volatile boolean over;

  Journal(
      Mappers mappers,
      EngineContext context,
      Call call,
      Lease lease,
      CurrentAttempt attempt,
      SortedMap<Integer, byte[]> log,
      boolean inBackground) {
    this.mappers = mappers;
    this.context = context;
    this.call = call;
    this.lease = lease;
    this.attempt = attempt;
    this.inBackground = inBackground;
    progress = attempt.progress();
    progress.beforeEachCall(scheduler -> goOn(scheduler, ""));
    logged = Collections.synchronizedMap(StepEntry.latest(log.values()));
    nextNumber = new AtomicInteger(log.isEmpty() ? 0 : log.lastKey() + 1);
  }

  @Override
  public Steps steps() {
    return new StepCalls(new LoggedSteps(mappers, this));
  }

  ResumePolicy policy() {
    return requireNonNull(call.policy().resume());
  }

  RunProgress progress() {
    return progress;
  }

  String reference() {
    return attempt.reference();
  }

  String keyOf(String step) {
    return Keys.ofStep(attempt.derivedKey(), step);
  }

  Tracing tracing() {
    return context.extensions().tracing;
  }

  String route() {
    return call.route();
  }

  /**
   * Lets a step in, which must then {@link #leave}. Throws if it is misused, or the run must stop.
   *
   * @return its entry if it is done or in doubt
   */
  @Nullable StepEntry enter(String step) {
    if (inBackground && context.resumable().isShuttingDown()) {
      handOn();
    }
    Interruption stop = progress.stop();
    if (stop != null) {
      throw stop.toException(null);
    }
    if (over) {
      throw new IllegalStateException(
          "The step "
              + LogText.quoted(step)
              + " comes after its run has ended. Take every step before the handler answers.");
    }
    cutOffIfAsked(step, false);
    names.enter(step);
    progress.stepReached();
    return logged.get(step);
  }

  /** Throws only if a user's test cuts the run off here. */
  void leave(String step, Steps.Ending ending, Duration took) {
    boolean done = ending == Steps.Ending.RAN || ending == Steps.Ending.SKIPPED;
    names.leave(done);
    progress.stepEnded(ending);
    context.events().tell(listener -> listener.stepEnded(route(), reference(), step, ending, took));
    if (done) {
      cutOffIfAsked(step, true);
    }
  }

  /** Throws an unreadable {@link StoreException} if it is under a key that this node lacks. */
  byte[] resultOf(StepEntry done) {
    return context.codec().seals().resultOf(call.id(), done);
  }

  /** Each of these three writes fails with an {@link Interruption.Stop} unless it is confirmed. */
  CompletableFuture<?> begun(Scheduler scheduler, String step) {
    int number = nextNumber.getAndIncrement();
    StepEntry mark = StepEntry.mark(step, StepEntry.State.BEGUN);
    // If the mark is not confirmed the step does not start, which the next owner must be told.
    var cancelled =
        new Resumption.Unconfirmed(
            number + 1, StepEntry.mark(step, StepEntry.State.NOT_DONE).encode());
    return append(scheduler, number, mark.encode(), cancelled)
        .thenRun(() -> logged.put(step, mark));
  }

  CompletableFuture<?> done(Scheduler scheduler, String step, byte[] result) {
    return settle(scheduler, context.codec().seals().done(call.id(), step, result));
  }

  CompletableFuture<?> notDone(Scheduler scheduler, String step) {
    return settle(scheduler, StepEntry.mark(step, StepEntry.State.NOT_DONE));
  }

  /**
   * A step has thrown. That is logged only if the run catches it and {@linkplain #goOn goes on}.
   */
  void threw(String step, byte[] exception) {
    lastThrown =
        context.codec().seals().done(call.id(), step, exception).as(StepEntry.State.GIVEN_UP);
  }

  /**
   * Precedes a step, or a call of a resumable operation. If the run has caught another step's
   * exception to get here, that is logged first. Otherwise a later try could run that step again,
   * see it work, and take the other branch as well.
   */
  CompletableFuture<?> goOn(Scheduler scheduler, String next) {
    Interruption stop = progress.stop();
    if (stop != null) {
      return failedFuture(stop.toException(null));
    }
    StepEntry thrown = lastThrown;
    lastThrown = null;
    return thrown == null || thrown.name().equals(next)
        ? completedFuture(false)
        : settle(scheduler, thrown).thenRun(() -> logged.put(thrown.name(), thrown));
  }

  /** Whether this thread is in a transaction of the application's. */
  boolean isInsideTransaction() {
    return context.transactions().isActive();
  }

  /** A step has begun and thrown an exception that ends the run, so it does not hold the run up. */
  void failedForGood(String step) {
    logged.remove(step);
  }

  /**
   * Stops the run at a step that is in doubt.
   *
   * @param checked whether the step has a check, which a later try should ask again
   */
  Interruption.Stop doubt(String step, boolean checked) {
    logged.put(step, StepEntry.mark(step, StepEntry.State.BEGUN));
    waitsForOperator = !checked;
    return progress
        .stop(new Interruption(Decision.OUTCOME_UNKNOWN, reference(), step))
        .toException(null);
  }

  /**
   * Stops a run that has come to its end past a step in doubt, as after a deploy that removed it.
   */
  @Override
  public void codeEnded() {
    if (names.isUnderWay()) {
      // The code has stopped waiting for a step, as at a timeout, and that step may yet take
      // effect.
      var unused = stop(Decision.INTERRUPTED, null);
    }
    if (progress.stop() == null) {
      inDoubt().stream()
          .findFirst()
          .ifPresent(
              step -> {
                var unused = doubt(step.name(), false);
              });
    }
  }

  /** Runs a step's writes in one transaction with its entry. The work gives the result to store. */
  void inTransaction(String step, Steps.Work<Connection, byte[], Exception> work) throws Exception {
    new StepTransaction(context, call, lease, this, progress, step, nextNumber.getAndIncrement())
        .run(work);
  }

  /** Stops the run, and gives the exception that tells the application's code. */
  Interruption.Stop stop(Decision decision, @Nullable Throwable cause) {
    return progress.stop(new Interruption(decision, reference(), null)).toException(cause);
  }

  @Override
  public void handOn() {
    handedOn = true;
    var unused = stop(Decision.IN_PROGRESS, null);
  }

  @Override
  public boolean isHandedOn() {
    return handedOn;
  }

  @Override
  public boolean hasNewOwner() {
    Interruption stop = progress.stop();
    return !handedOn && stop != null && stop.decision() == Decision.IN_PROGRESS;
  }

  /** An end that is not applied leaves the run resumable, which its caller must know. */
  @Override
  public void runEnded(Backlog.Delivery delivery) {
    over = true;
    if (delivery != Backlog.Delivery.APPLIED) {
      var unused =
          stop(
              delivery == Backlog.Delivery.REFUSED
                  ? Decision.IN_PROGRESS
                  : Decision.STORE_UNAVAILABLE,
              null);
    }
  }

  /**
   * Stops the run even if its code catches the step's exception, as it would then finish without
   * that result.
   */
  void resultIsUnreadable() {
    var unused = stop(Decision.INTERRUPTED, null);
  }

  @Override
  public List<StepEntry> inDoubt() {
    return List.copyOf(logged.values()).stream()
        .filter(step -> step.state() == StepEntry.State.BEGUN)
        .toList();
  }

  /** How the run goes on after this try has ended unfinished. Being handed on costs it no try. */
  @Override
  public Resumption resumptionAfter(Resumption before) {
    int tries = before.tries() - (handedOn && inBackground ? 1 : 0);
    Duration pause =
        !before.hasInput() || waitsForOperator || attempt.isDeclaredUnknown()
            ? null
            : policy().pauseAfter(tries);
    return new Resumption(
        handedOn || progress.hasBegun(),
        progress.leavesCallOpen(),
        tries,
        handedOn && pause != null ? Duration.ZERO : pause,
        before.input(),
        unconfirmed);
  }

  private CompletableFuture<?> settle(Scheduler scheduler, StepEntry entry) {
    var write = new Resumption.Unconfirmed(nextNumber.getAndIncrement(), entry.encode());
    logged.remove(entry.name());
    return append(scheduler, write.number(), write.data(), write);
  }

  private CompletableFuture<Boolean> append(
      Scheduler scheduler, int number, byte[] data, Resumption.Unconfirmed ifUnconfirmed) {

    CompletableFuture<Boolean> owned =
        context
            .store()
            .limited()
            .write(scheduler, "step", store -> store.appendStep(lease, number, data), data.length);
    return Stages.onStoreFailure(
            owned,
            failure -> {
              unconfirmed = ifUnconfirmed;
              return failedFuture(stop(Decision.STORE_UNAVAILABLE, failure));
            })
        .thenCompose(written -> written ? owned : failedFuture(stop(Decision.IN_PROGRESS, null)));
  }

  private void cutOffIfAsked(String step, boolean after) {
    CallInterceptor interceptor = context.extensions().interceptor;
    if (interceptor != null && interceptor.cutsOff(call, step, after)) {
      waitsForOperator = true;
      throw stop(Decision.INTERRUPTED, null);
    }
  }
}

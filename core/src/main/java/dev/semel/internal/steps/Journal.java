package dev.semel.internal.steps;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.Decision;
import dev.semel.Steps;
import dev.semel.internal.LogText;
import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.json.Mappers;
import dev.semel.internal.json.StoredException;
import dev.semel.internal.record.Keys;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.Setback.Reason;
import dev.semel.internal.record.StepEntry;
import dev.semel.internal.record.StepEntry.State;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.CallInterceptor;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.Interruption;
import dev.semel.internal.run.MisuseException;
import dev.semel.internal.run.ResumePolicy;
import dev.semel.internal.run.RunProgress;
import dev.semel.internal.run.StepLog;
import dev.semel.internal.run.Tracing;
import java.sql.Connection;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One try's view of a resumable run's steps. It lets one step in at a time, and only one that this
 * try may take. The {@link Entries} hold what is logged, {@link Retrace} how far the try has
 * followed that, {@link Stops} why it cannot go on, and {@link Refusal} undoes it.
 */
final class Journal implements StepLog {
  /** A resumed run reads its whole log, which may hold so many of the largest results. */
  private static final int RESULTS_PER_LOG = 16;

  private static final long SMALLEST_LIMIT = 16 << 20;

  final Entries entries;
  final Retrace retrace;
  final Stops stops;
  final Undos undos;
  final StepResults results;
  final LastThrow lastThrow = new LastThrow();

  private final EngineContext context;
  private final Try current;
  private final RunProgress progress;
  private final StepNames names = new StepNames();
  private final OnlyCall onlyCall;
  private final Refusal refusal;

  /** Whether an earlier try may have done something that the log does not show. */
  private final boolean unmarkedPast;

  private volatile boolean over;

  Journal(Mappers mappers, EngineContext context, Try current, SortedMap<Integer, byte[]> log) {
    this.context = context;
    this.current = current;
    progress = current.attempt().progress();
    entries = new Entries(context, current, log);
    stops = new Stops(context, current, entries);
    onlyCall = new OnlyCall(current);
    undos = new Undos(names);
    results = new StepResults(mappers, policy().maxResult());
    unmarkedPast =
        current.attempt().followsLostRun()
            && requireNonNull(current.note().resumption()).kind() != Resumption.Kind.MARKED;
    refusal = new Refusal(this, context.codec().seals(), current.call().id(), log.values());
    retrace =
        new Retrace(
            refusal.forwardSteps(),
            log.values().stream().map(data -> StepEntry.decode(data).name()).toList(),
            unmarkedPast);
    entries.all().stream()
        .filter(entry -> entry.state() == State.STARTED)
        .forEach(entry -> lastThrow.mayBeDone(entry.name()));
  }

  @Override
  public Steps steps() {
    if (policy().delegates()) {
      throw new MisuseException(
          "A handler with 'delegate' takes no steps. Move them into the operation that it calls, or"
              + " set 'resume' on "
              + route()
              + ".");
    }
    return new StepCalls(new LoggedSteps(this));
  }

  ResumePolicy policy() {
    return requireNonNull(current.call().policy().resume());
  }

  RunProgress progress() {
    return progress;
  }

  String reference() {
    return current.attempt().reference();
  }

  String keyOf(String step) {
    return Keys.ofStep(current.attempt().derivedKey(), step);
  }

  Tracing tracing() {
    return context.extensions().tracing;
  }

  String route() {
    return current.call().route();
  }

  /**
   * Lets a step in, which must then {@link #leave}. Throws if it is misused, or the run must stop.
   *
   * @return its entry, if the log has one
   */
  @Nullable StepEntry enter(Step step) throws Exception {
    if (current.inBackground() && context.resumable().isShuttingDown()) {
      handOn();
    }
    stops.requireNotStopped();
    if (over) {
      throw new IllegalStateException(
          "The step "
              + LogText.quoted(step.name())
              + " comes after its run has ended. Take every step before the handler answers.");
    }
    stops.cutOffIfAsked(step.name(), CallInterceptor.Point.BEFORE);
    names.enter(step.name());
    try {
      StepEntry logged = entries.get(step.name());
      if (!undos.areRunning()) {
        reach(step.name(), step.name(), logged);
      }
      if (logged == null
          && retrace.takeUnmarked(step.name())
          && step.kind() == Step.Kind.IDEMPOTENT) {
        lastThrow.mayBeDone(step.name());
        logged = StepEntry.started(step.name(), current.note().startedAt());
        entries.note(logged);
      }
      if (logged == null && !undos.areRunning()) {
        requireRoomFor(step);
      }
      progress.stepReached();
      return logged;
    } catch (Exception e) {
      names.leave(false);
      throw e;
    }
  }

  /** Throws only if a user's test cuts the run off here. */
  void leave(String step, Steps.Ending ending, Duration took) {
    boolean done = ending == Steps.Ending.RAN || ending == Steps.Ending.SKIPPED;
    names.leave(done);
    progress.stepEnded(ending);
    context.events().tell(listener -> listener.stepEnded(route(), reference(), step, ending, took));
    if (done) {
      lastThrow.isDone(step);
      stops.cutOffIfAsked(step, CallInterceptor.Point.AFTER);
    }
  }

  @Override
  public CompletableFuture<?> beforeCall(Scheduler scheduler, Call operation) {
    if (policy().delegates()) {
      return Stages.start(() -> completedFuture(onlyCall.require(operation)));
    }
    if (!operation.policy().resumes()) {
      return completedFuture(false);
    }
    StepEntry call = StepEntry.called(operation.id().reference(), operation.route());
    StepEntry logged = entries.get(call.name());
    // Within a step, the call is part of that step, which a later try may skip.
    boolean isOwnStep = !names.isUnderWay();
    return StepFlow.stageOf(
            () -> {
              stopIfAwaitingCallBesides(operation.id().reference());
              stops.requireNotStopped();
              if (isOwnStep) {
                undos.stepBegins();
                reach(call.name(), call.label(), logged);
              }
              return true;
            })
        .thenCompose(any -> goOn(scheduler, call.name()))
        .thenCompose(
            any ->
                logged == null && isOwnStep
                    ? entries.mark(scheduler, call).thenApply(marked -> true)
                    : completedFuture(true));
  }

  @Override
  public void refusalIsLost(String operation) {
    if (entries.all().size() > 1 || entries.all().stream().anyMatch(StepEntry::isStep)) {
      throw stops.halt(Reason.EXCEPTION_LOST, operation);
    }
  }

  /**
   * Whether an idempotent step's provider may have forgotten its key, so that a repeat would do the
   * work again.
   */
  boolean isOutdated(Step step, StepEntry started) {
    Duration usual =
        Collections.min(List.of(Duration.ofHours(24), current.call().policy().retention()));
    return started
        .startedAt()
        .plus(requireNonNullElse(step.options().keyKeptFor(), usual))
        .isBefore(context.clock().now());
  }

  CompletableFuture<?> started(Scheduler scheduler, String step) {
    return entries.mark(scheduler, StepEntry.started(step, context.clock().now()));
  }

  CompletableFuture<?> done(Scheduler scheduler, String step, byte[] result) {
    return entries.add(scheduler, context.codec().seals().done(current.call().id(), step, result));
  }

  /** Throws an unreadable {@link StoreException} if it is under a key that this node lacks. */
  byte[] resultOf(StepEntry done) {
    return context.codec().seals().resultOf(current.call().id(), done);
  }

  /**
   * A step has thrown. That is logged only if the run catches it and {@linkplain #goOn goes on}.
   */
  void threw(String step, Throwable thrown, boolean didNothing) {
    lastThrow.set(
        context
            .codec()
            .seals()
            .done(current.call().id(), step, StoredException.of(thrown).encode())
            .as(didNothing ? State.REFUSED : State.GIVEN_UP));
    stops.stepThrew(step, thrown);
  }

  CompletableFuture<?> beforeStep(Scheduler scheduler, String step) {
    undos.stepBegins();
    stopIfAwaitingCallBesides("");
    return goOn(scheduler, step);
  }

  /**
   * An operation that the run has left unfinished goes on by itself, so nothing may take its place.
   */
  private void stopIfAwaitingCallBesides(String reference) {
    if (progress.awaitsCallBesides(reference)) {
      var unused = entries.stop(Decision.INTERRUPTED, null);
    }
  }

  /**
   * Precedes a step or a call. If the run has caught another step's exception to get here, that is
   * logged first. Otherwise a later try could run that step again, see it work, and take the other
   * branch as well.
   */
  CompletableFuture<?> goOn(Scheduler scheduler, String next) {
    Interruption stop = progress.stop();
    if (stop != null) {
      return failedFuture(stop.toException(null));
    }
    boolean mustBeTriedAgain = lastThrow.mustBeTriedAgain();
    StepEntry thrown = lastThrow.take();
    if (thrown == null || thrown.name().equals(next)) {
      return completedFuture(false);
    }
    return mustBeTriedAgain
        ? failedFuture(entries.stop(Decision.INTERRUPTED, null))
        : entries.add(scheduler, thrown);
  }

  /** Whether this thread is in a transaction of the application's. */
  boolean isInsideTransaction() {
    return context.transactions().isActive();
  }

  @Override
  public CompletableFuture<?> codeEnded(
      Scheduler scheduler, boolean finishes, @Nullable Throwable thrown, boolean isRefusal) {
    if (over) {
      return completedFuture(false);
    }
    if (thrown != null) {
      stops.noteFailure(thrown);
    }
    requireNothingLeftOpen(finishes || isRefusal);
    return progress.interruption() != null
        ? completedFuture(false)
        : refusal.undo(scheduler, finishes, thrown, isRefusal);
  }

  @Override
  public @Nullable Exception refusal() {
    return refusal.exception();
  }

  /** The same, for a try that throws it as the end of its code. */
  @Nullable Exception takeRefusal() {
    return refusal.take();
  }

  @Override
  public boolean mayHaveActed() {
    return unmarkedPast
        || policy().delegates()
        || entries.all().stream()
            .anyMatch(
                entry -> entry.state() != State.REFUSED && !lastThrow.hasRefused(entry.name()));
  }

  /** Runs a step's writes in one transaction with its entry. The work gives the result to store. */
  void inTransaction(String step, Steps.Work<Connection, byte[], Exception> work) throws Exception {
    new StepTransaction(
            context, current.call(), current.lease(), this, progress, step, entries.takeNumber())
        .run(connection -> entries.counted(work.run(connection)));
    entries.note(StepEntry.mark(step, State.DONE));
  }

  @Override
  public void handOn() {
    stops.handOn();
  }

  @Override
  public boolean isHandedOn() {
    return stops.isHandedOn();
  }

  @Override
  public boolean hasNewOwner() {
    Interruption stop = progress.stop();
    return !stops.isHandedOn() && stop != null && stop.decision() == Decision.IN_PROGRESS;
  }

  /** An end that is not applied leaves the run resumable, which its caller must know. */
  @Override
  public void runEnded(Backlog.Delivery delivery) {
    over = true;
    if (delivery != Backlog.Delivery.APPLIED) {
      var unused =
          entries.stop(
              delivery == Backlog.Delivery.REFUSED
                  ? Decision.IN_PROGRESS
                  : Decision.STORE_UNAVAILABLE,
              null);
    }
  }

  @Override
  public List<StepEntry> inDoubt() {
    return entries.all().stream().filter(step -> step.state() == State.BEGUN).toList();
  }

  @Override
  public Resumption resumptionAfter(Resumption before) {
    return stops.resumptionAfter(before);
  }

  private void reach(String name, String label, @Nullable StepEntry logged) throws Exception {
    if (logged == null) {
      refusal.requireForward();
    }
    StepEntry missed = retrace.reach(name, label);
    if (missed != null) {
      throw stops.halt(Reason.NOT_RETRACED, missed.label());
    }
  }

  private void requireNothingLeftOpen(boolean wouldBeOver) {
    // The code may have stopped waiting for a step, as at a timeout, and that step may yet take
    // effect.
    if (names.isUnderWay() || (wouldBeOver && lastThrow.mustBeTriedAgain())) {
      var unused = entries.stop(Decision.INTERRUPTED, null);
    }
    if (progress.stop() == null && !inDoubt().isEmpty()) {
      var unused = stops.doubt(inDoubt().get(0).name(), false);
    }
    StepEntry missed = wouldBeOver && progress.stop() == null ? retrace.missed() : null;
    if (missed != null) {
      // A called operation goes on by itself, so a retry that comes to it can still finish the run.
      var unused =
          stops.halt(
              Reason.NOT_RETRACED,
              missed.label(),
              missed.isStep() ? Decision.OUTCOME_UNKNOWN : Decision.INTERRUPTED);
    }
  }

  /** A step is refused before its work, since a result that is known must never be dropped. */
  private void requireRoomFor(Step step) {
    long limit = Math.max(RESULTS_PER_LOG * policy().maxResult(), SMALLEST_LIMIT);
    if (entries.bytes() >= limit) {
      throw StepNames.misused(
          step.name(),
          "has not begun, because the run's steps have filled the %d bytes that it may store. Return less from each step, or split the work among several runs. A run may also store %d times 'max-response', if that is more."
              .formatted(limit, RESULTS_PER_LOG));
    }
  }
}

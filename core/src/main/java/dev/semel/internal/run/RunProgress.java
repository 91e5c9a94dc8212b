package dev.semel.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.Attempt;
import dev.semel.Decision;
import dev.semel.Steps;
import dev.semel.internal.NodeClock;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.RunNote;
import dev.semel.internal.transaction.SqlStates;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How far a run's steps have come in this try, which limits how the run may end. Every run has one,
 * since a call to a resumable operation counts as a step of its caller.
 */
public final class RunProgress {
  private volatile boolean beganEarlier;
  private volatile @Nullable EarlierTries earlier;
  private volatile boolean earlierCallOpen;
  private volatile boolean reachedStep;
  private volatile boolean stepThrew;
  private volatile boolean anyStepThrew;
  private volatile boolean inTransaction;
  private volatile boolean retry;
  private volatile @Nullable StepLog log;
  private volatile @Nullable Interruption stop;
  private volatile @Nullable Throwable finalFailure;
  private volatile @Nullable BooleanSupplier onEventLoop;

  /** The operations that it has called and that may yet be resumed, by their references. */
  private volatile Map<String, Interruption> openCalls = Map.of();

  /** Those of them that have not come back yet. */
  private final Set<String> callsUnderWay = new HashSet<>(0);

  /**
   * What the first call of each operation under the run's derived key has been made with in this
   * try.
   */
  private Map<String, Fingerprint> firstCalls = Map.of();

  private volatile @Nullable Revisable revisable;
  private volatile byte[] requestKey = {};

  /** A called operation that has thrown with no effect, and how to end it for good. */
  private record Revisable(
      String reference, Throwable thrown, Supplier<CompletableFuture<Boolean>> end) {}

  /** The run has had tries since that time, which may have made any call. */
  private record EarlierTries(String reference, Instant since, NodeClock clock) {}

  /** A stand-in's progress is of no consequence. */
  public static RunProgress of(Attempt attempt) {
    return attempt instanceof CurrentAttempt current ? current.progress() : new RunProgress();
  }

  public static RunProgress inTransaction() {
    var progress = new RunProgress();
    progress.inTransaction = true;
    return progress;
  }

  /** Whether a step may have begun, in this try or an earlier one. The key is then never freed. */
  public boolean hasBegun() {
    return beganEarlier || reachedStep || !openCalls.isEmpty();
  }

  /** Whether an operation that this try or an earlier one has called is known to be unfinished. */
  public boolean leavesCallOpen() {
    return earlierCallOpen || !openCalls.isEmpty();
  }

  /** Where the steps stand when the code has ended, which it may have done by a final exception. */
  Progress atEnd(boolean failedForGood) {
    Interruption why = interruption();
    if (why != null) {
      // The code may catch a called operation's exception and still finish, but nothing else.
      return stop == null && why.decision() == Decision.INTERRUPTED
          ? Progress.UNFINISHED
          : Progress.STOPPED;
    }
    if (beganEarlier && !reachedStep) {
      return Progress.BEGUN_EARLIER;
    }
    if (failedForGood) {
      return leavesCallOpen() ? Progress.UNFINISHED : Progress.FAILED_FOR_GOOD;
    }
    if (!reachedStep) {
      return Progress.NONE;
    }
    return stepThrew ? Progress.UNFINISHED : Progress.BEGUN;
  }

  /** The run's code is reactive. The test says whether the calling thread must not block. */
  public void runsReactively(BooleanSupplier threadMustNotBlock) {
    onEventLoop = threadMustNotBlock;
  }

  public boolean isReactive() {
    return onEventLoop != null;
  }

  public boolean isOnEventLoop() {
    BooleanSupplier test = onEventLoop;
    return test != null && test.getAsBoolean();
  }

  public boolean isInTransaction() {
    return inTransaction;
  }

  /** The weightiest reason why the run, or an operation that it has called, is unfinished. */
  public @Nullable Interruption interruption() {
    Interruption own = stop;
    return own != null || openCalls.isEmpty()
        ? own
        : Collections.min(
            openCalls.values(),
            Comparator.comparing(call -> call.decision() == Decision.INTERRUPTED));
  }

  /** Whether an exception is, or wraps, one with which a called operation has failed for good. */
  public boolean isFinalFailure(Throwable thrown) {
    return SqlStates.causes(thrown).anyMatch(cause -> cause.equals(finalFailure));
  }

  /**
   * Whether an answer holds although the store has not confirmed it. It does if it follows from
   * steps that are all logged, since whoever resumes the run then comes to the same one.
   */
  public boolean answerHoldsUnconfirmed() {
    Interruption own = stop;
    return reachedStep && !anyStepThrew && (own == null || own.decision() != Decision.IN_PROGRESS);
  }

  /** Precedes a call of an operation. It fails if this run must stop, or may not make that call. */
  public CompletableFuture<?> beforeCall(Scheduler scheduler, Call operation) {
    StepLog steps = log;
    return steps == null ? completedFuture(false) : steps.beforeCall(scheduler, operation);
  }

  /** A called operation's final exception could not be made again as it was. */
  public void refusalIsLost(String operation) {
    StepLog steps = log;
    if (steps != null) {
      steps.refusalIsLost(operation);
    }
  }

  /**
   * What an operation under this run's derived key compares. A retry has been compared with the
   * first request already, so its arguments need only agree with those of any call earlier in the
   * same try.
   */
  public synchronized Fingerprint underDerivedKey(String reference, Fingerprint given) {
    if (!retry) {
      return given;
    }
    firstCalls = new HashMap<>(firstCalls);
    boolean agrees = given.matches(firstCalls.computeIfAbsent(reference, any -> given));
    return given.detailed(given.detail(), stored -> agrees);
  }

  /** A called operation has thrown, and none of its steps can have taken effect. */
  public void mayEndCall(
      String reference, Throwable thrown, Supplier<CompletableFuture<Boolean>> end) {
    revisable = new Revisable(reference, thrown, end);
  }

  /**
   * The client is refused with this exception, so an operation that threw it with no effect must
   * not go on.
   */
  CompletableFuture<?> endCallThatThrew(Throwable answered) {
    Revisable call = revisable;
    revisable = null;
    if (call == null || SqlStates.causes(answered).noneMatch(call.thrown()::equals)) {
      return completedFuture(false);
    }
    return call.end()
        .get()
        .thenAccept(
            ended -> {
              if (ended) {
                callIsOver(call.reference(), true, call.thrown());
              }
            });
  }

  void logCallsIn(StepLog steps) {
    log = steps;
  }

  /** See {@link Call#requestKey}. The operations that this run calls keep it. */
  byte[] requestKey() {
    return requestKey;
  }

  void setRequestKey(byte[] digest) {
    requestKey = digest;
  }

  void setRetry(boolean followsEarlierTry) {
    retry = followsEarlierTry;
  }

  /** The run has been undone, and this exception ends it. */
  public void undone(Throwable refusal) {
    finalFailure = refusal;
    reachedStep = true;
  }

  /** This run is over, so what it has called counts as called by its own caller. */
  public void passCallsTo(RunProgress caller) {
    openCalls.forEach(caller::callIsOpen);
    if (reachedStep) {
      caller.callIsOver("", true, finalFailure);
    }
  }

  /** A resumable operation is called. If nothing more is heard of it, it is unfinished. */
  public synchronized void callBegins(String reference, Interruption why) {
    callIsOpen(reference, why);
    callsUnderWay.add(reference);
  }

  /** Its work has ended, in whatever way. */
  public synchronized void callIsBack(String reference) {
    callsUnderWay.remove(reference);
  }

  /**
   * Whether an operation other than this one has come back unfinished, and so goes on by itself.
   */
  public synchronized boolean awaitsCallBesides(String reference) {
    return openCalls.keySet().stream()
        .anyMatch(open -> !open.equals(reference) && !callsUnderWay.contains(open));
  }

  /** A resumable operation has come back unfinished. */
  public synchronized void callIsOpen(String reference, Interruption why) {
    callIsBack(reference);
    Map<String, Interruption> calls = new LinkedHashMap<>(openCalls);
    calls.put(reference, why);
    openCalls = calls;
  }

  /**
   * A resumable operation will not go on.
   *
   * @param ran false if its key belongs to other work, so that this call did nothing
   * @param failure the exception that ended it for good, if any
   */
  public synchronized void callIsOver(String reference, boolean ran, @Nullable Throwable failure) {
    callIsBack(reference);
    if (ran) {
      earlierCallOpen = false;
      reachedStep = true;
    }
    if (failure != null) {
      finalFailure = failure;
    }
    Map<String, Interruption> calls = new LinkedHashMap<>(openCalls);
    calls.remove(reference);
    openCalls = calls;
  }

  /**
   * The run's reference if an earlier try may have finished a call whose record has expired since,
   * and else null. The margin is for the clocks of two nodes.
   */
  @Nullable String outlived(Duration retention) {
    EarlierTries tries = earlier;
    Duration margin = Collections.min(List.of(retention.dividedBy(10), Duration.ofMinutes(5)));
    return tries != null
            && tries.since().plus(retention.minus(margin)).isBefore(tries.clock().now())
        ? tries.reference()
        : null;
  }

  void beganEarlier(String reference, RunNote note, NodeClock clock) {
    beganEarlier = true;
    Resumption before = requireNonNull(note.resumption());
    // A log that has every call shows which of them this try has not come to.
    earlierCallOpen = before.leftCallOpen() && before.kind() != Resumption.Kind.MARKED;
    earlier = new EarlierTries(reference, note.startedAt(), clock);
  }

  public void stepReached() {
    reachedStep = true;
  }

  public void stepEnded(Steps.Ending ending) {
    stepThrew = ending == Steps.Ending.FAILED || ending == Steps.Ending.IN_DOUBT;
    if (stepThrew) {
      anyStepThrew = true;
    }
  }

  public void setInTransaction(boolean now) {
    inTransaction = now;
  }

  /** Why the run's own steps have stopped, or null. */
  public @Nullable Interruption stop() {
    return stop;
  }

  /** Only the first reason counts, and that is returned. */
  public synchronized Interruption stop(Interruption why) {
    Interruption first = requireNonNullElse(stop, why);
    stop = first;
    return first;
  }
}

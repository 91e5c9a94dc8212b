package dev.semel.internal.operations;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.Decision;
import dev.semel.Outcome;
import dev.semel.RunFailedException;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.json.StoredException;
import dev.semel.internal.record.Result;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.CurrentAttempt;
import dev.semel.internal.run.ExceptionClasses;
import dev.semel.internal.run.Fate;
import dev.semel.internal.run.Interruption;
import dev.semel.internal.run.Progress;
import dev.semel.internal.run.Report;
import dev.semel.internal.run.ResumePolicy;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.RunProgress;
import dev.semel.internal.run.Verdict;
import dev.semel.internal.transaction.SqlStates;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What one call of an operation comes to, from the engine's verdict or from how its work ended. It
 * tells the caller's run of a resumable operation's fate.
 */
public final class OperationCall<T> {
  private static final Duration RETRY_AFTER = Duration.ofSeconds(1);

  private final Call call;
  private final OperationResults<T> results;
  private final List<Class<? extends Throwable>> harmless;

  /** The caller's run. It hears of the resumable operations that this one calls. */
  private final RunProgress caller;

  /** The same if this operation is resumable, and so a step of it. Otherwise nobody's. */
  private final RunProgress stepOf;

  OperationCall(
      Call call,
      OperationResults<T> results,
      List<Class<? extends Throwable>> harmless,
      @Nullable RunProgress caller) {
    this.call = call;
    this.results = results;
    this.harmless = harmless;
    this.caller = caller != null ? caller : new RunProgress();
    stepOf = isResumable() ? this.caller : new RunProgress();
  }

  /** The call, once its caller's run may make it. */
  public CompletableFuture<Call> ready(Scheduler scheduler) {
    return caller
        .beforeCall(scheduler, call)
        .thenApply(
            any -> {
              stepOf.callBegins(reference(), interruption(Decision.INTERRUPTED));
              return call;
            });
  }

  Call call() {
    return call;
  }

  /** The outcome of a call that may not run. Throws what has ended an earlier run for good. */
  public Outcome<T> refused(Verdict verdict) throws Exception {
    if (verdict instanceof Verdict.Replay replay) {
      requireNoFailure(replay.result());
    } else if (verdict instanceof Verdict.NotStored notStored) {
      requireNoFailure(notStored.summary());
    }
    return outcomeOf(verdict);
  }

  /** The same where the record holds no exception. */
  Outcome<T> outcomeOf(Verdict verdict) {
    if (verdict instanceof Verdict.Replay replay) {
      return results.replay(replay.result(), reference());
    }
    if (verdict instanceof Verdict.NotStored) {
      return new Outcome.NotStored<>();
    }
    return switch (verdict.decision()) {
      case KEY_REUSED -> {
        stepOf.callIsOver(reference(), false, null);
        yield new Outcome.KeyReused<>();
      }
      case IN_PROGRESS, STORE_UNAVAILABLE -> unfinished(interruption(verdict.decision()));
      default ->
          unfinished(
              new Interruption(
                  Decision.OUTCOME_UNKNOWN,
                  requireNonNullElse(call.origin().oldCaller(), reference()),
                  null));
    };
  }

  /** Ends a run whose work has returned. */
  public CompletableFuture<Outcome<T>> returned(Run run, @Nullable T value, CallersCommit commit) {
    RunProgress progress = run.attempt().progress();
    Report returned = Report.of(Report.End.RETURNED);
    Outcome<T> done = new Outcome.Done<>(value, false);
    // A run that returns has nothing to undo, so this waits for nothing.
    var unused = run.finishSteps(returned);
    boolean stores = run.fateOf(returned) == Fate.STORE;
    progress.passCallsTo(caller);
    Result result = stores ? results.toStore(value, reference()) : Result.NONE;
    if (stores
        && !run.policy().transactional()
        && commit.precedes(
            result,
            committed ->
                run.end(committed ? returned : Report.of(Report.End.UNDONE), () -> result))) {
      return completedFuture(done);
    }
    return run.end(returned, () -> result)
        .thenApply(
            ended -> {
              if (ended.steps() == Progress.STOPPED) {
                return unfinished(whyUnfinished(run));
              }
              if (ended.fate() == Fate.DOUBT) {
                stepOf.callIsOpen(reference(), interruption(Decision.OUTCOME_UNKNOWN));
              } else if (ended.confirmed() || !isResumable() || progress.answerHoldsUnconfirmed()) {
                stepOf.callIsOver(reference(), ended.fate() == Fate.STORE, null);
              } else {
                return unfinished(whyUnfinished(run));
              }
              return done;
            });
  }

  /** Ends a run whose work has thrown. Empty if the caller gets that exception. */
  public CompletableFuture<Optional<Outcome<T>>> threw(Run run, Throwable thrown) {
    CurrentAttempt attempt = run.attempt();
    stepOf.callIsBack(reference());
    attempt.progress().passCallsTo(caller);
    if (harmless.stream().anyMatch(type -> type.isInstance(thrown))) {
      attempt.release();
    }
    // Only a resumable operation keeps an exception for its duplicates.
    Throwable last = requireNonNullElse(refusalInPlaceOf(run, thrown), thrown);
    return run.end(
            Report.escaped(isResumable() ? thrown : null),
            () -> StoredException.ofRefusal(last).asResult())
        .thenApply(ended -> isResumable() ? insteadOf(last, run, ended) : Optional.empty());
  }

  /**
   * A run that an earlier try has refused ends with that refusal, whatever this try throws. Null if
   * that is the same.
   */
  public @Nullable Exception refusalInPlaceOf(Run run, Throwable thrown) {
    Exception refusal = run.attempt().refusal();
    return refusal == null
            || StoredException.classNameOf(refusal).equals(thrown.getClass().getName())
        ? null
        : refusal;
  }

  /**
   * The caller takes a final exception for the end of the run, so it gets one only when that is
   * stored.
   */
  private Optional<Outcome<T>> insteadOf(Throwable thrown, Run run, Run.Ended ended) {
    if (ended.fate() != Fate.DOUBT && ended.confirmed()) {
      stepOf.callIsOver(
          reference(), ended.fate() == Fate.STORE, ended.fate() == Fate.STORE ? thrown : null);
      return Optional.empty();
    }
    boolean isFinal =
        ended.fate() != Fate.DOUBT
            || run.attempt().endsRun(thrown)
            || run.attempt().refusal() != null;
    if (!isFinal
        && run.attempt().progress().interruption() == null
        && !run.attempt().isDeclaredUnknown()) {
      if (ended.confirmed()
          && (ended.steps() == Progress.NONE || run.attempt().tookStepsInVain())) {
        stepOf.mayEndCall(
            reference(), thrown, () -> run.revise(StoredException.of(thrown).asResult()));
      }
      return Optional.empty();
    }
    Interruption why = whyUnfinished(run);
    Outcome<T> outcome = unfinished(why);
    return !isFinal && saysMore(thrown, why) ? Optional.empty() : Optional.of(outcome);
  }

  /** A plain operation is not resumed, so whatever stops it leaves it in doubt. */
  private Interruption whyUnfinished(Run run) {
    return run.attempt().isDeclaredUnknown() || !isResumable()
        ? interruption(Decision.OUTCOME_UNKNOWN)
        : requireNonNullElse(
            run.attempt().progress().interruption(), interruption(Decision.IN_PROGRESS));
  }

  private void requireNoFailure(byte[] stored) throws Exception {
    StoredException failure = StoredException.in(stored);
    if (failure == null) {
      stepOf.callIsOver(reference(), true, null);
      return;
    }
    // A stored name makes no class but one that the application has listed.
    ResumePolicy resume = call.policy().resume();
    Exception made =
        resume == null
            ? null
            : failure.madeAgain(resume::endsRun, ExceptionClasses.loaderFor(resume));
    Exception again =
        made != null ? made : new RunFailedException(failure.className(), failure.message());
    stepOf.callIsOver(reference(), true, again);
    if (!failure.isFaithful(made)) {
      stepOf.refusalIsLost(call.route());
    }
    throw again;
  }

  /**
   * Whether an exception says more than an outcome would, as that of the step which is now in
   * doubt.
   */
  private static boolean saysMore(Throwable thrown, Interruption why) {
    return why.decision() == Decision.INTERRUPTED
        || (why.decision() == Decision.OUTCOME_UNKNOWN
            && SqlStates.causes(thrown).noneMatch(Interruption.Stop.class::isInstance));
  }

  private Outcome<T> unfinished(Interruption why) {
    stepOf.callIsOpen(reference(), why);
    return switch (why.decision()) {
      case OUTCOME_UNKNOWN -> new Outcome.Unknown<>(why.reference());
      case STORE_UNAVAILABLE -> new Outcome.StoreUnavailable<>(RETRY_AFTER);
      default -> new Outcome.InProgress<>(RETRY_AFTER);
    };
  }

  private Interruption interruption(Decision decision) {
    return new Interruption(decision, reference(), null);
  }

  private boolean isResumable() {
    return call.policy().resume() != null;
  }

  private String reference() {
    return call.id().reference();
  }
}

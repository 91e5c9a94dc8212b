package dev.semel.internal.operations;

import static java.util.Objects.requireNonNullElse;

import dev.semel.Decision;
import dev.semel.Outcome;
import dev.semel.RunFailedException;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.json.StoredException;
import dev.semel.internal.record.Loss;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.CurrentAttempt;
import dev.semel.internal.run.ExceptionClasses;
import dev.semel.internal.run.Interruption;
import dev.semel.internal.run.ResumePolicy;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.RunEnds;
import dev.semel.internal.run.RunProgress;
import dev.semel.internal.run.Verdict;
import dev.semel.internal.transaction.SqlStates;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * What one call of an operation comes to, from the engine's verdict or from how its work ended. It
 * tells the caller's run of a resumable operation's fate. Nothing here blocks but the {@link
 * RunEnds}.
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
    stepOf.callIsOpen(reference(), interruption(Decision.INTERRUPTED));
  }

  /** The call, once its caller's run may make it. */
  public CompletableFuture<Call> ready(Scheduler scheduler) {
    return stepOf.beforeCall(scheduler).thenApply(any -> call);
  }

  Call call() {
    return call;
  }

  /** The outcome of a call that may not run. Throws what has ended an earlier run for good. */
  public Outcome<T> refused(Verdict verdict) throws Exception {
    if (verdict instanceof Verdict.Replay replay) {
      requireNoFailure(replay.result());
      return results.replay(replay.result(), reference());
    }
    if (verdict instanceof Verdict.NotStored notStored) {
      requireNoFailure(notStored.summary());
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
  public CompletionStage<Outcome<T>> returned(RunEnds ends, Run run, @Nullable T value) {
    var attempt = (CurrentAttempt) run.attempt();
    RunProgress progress = attempt.progress();
    Interruption why = attempt.interruptionAtEnd();
    progress.passCallsTo(caller);
    if (why != null && isResumable() && progress.isStopped()) {
      return ends.abandon(run, Loss.EXCEPTION).thenApply(ended -> unfinished(why));
    }
    return ends.complete(run, results.toStore(value, reference()))
        .thenApply(
            confirmed -> {
              if (attempt.isDeclaredUnknown()) {
                stepOf.callIsOpen(reference(), interruption(Decision.OUTCOME_UNKNOWN));
              } else if (confirmed || !isResumable() || progress.answerHoldsUnconfirmed()) {
                stepOf.callIsOver(reference(), !attempt.isReleased(), null);
              } else {
                return unconfirmed(progress);
              }
              return new Outcome.Done<>(value, false);
            });
  }

  /** Ends a run whose work has thrown. Empty if the caller gets that exception. */
  public CompletionStage<Optional<Outcome<T>>> threw(RunEnds ends, Run run, Throwable thrown) {
    var attempt = (CurrentAttempt) run.attempt();
    RunProgress progress = attempt.progress();
    progress.passCallsTo(caller);
    if (endsRun(progress, thrown)
        && !progress.leavesCallOpen()
        && !attempt.isDeclaredUnknown()
        && attempt.interruptionAtEnd() == null) {
      return ends.complete(run, StoredException.of(thrown).asResult())
          .thenApply(
              confirmed -> {
                if (!confirmed) {
                  return Optional.of(unconfirmed(progress));
                }
                stepOf.callIsOver(reference(), true, thrown);
                return Optional.empty();
              });
    }
    if (harmless.stream().anyMatch(type -> type.isInstance(thrown))) {
      attempt.release();
    }
    Interruption why =
        attempt.isDeclaredUnknown()
            ? interruption(Decision.OUTCOME_UNKNOWN)
            : progress.interruption();
    return ends.abandon(run, Loss.EXCEPTION)
        .thenApply(
            confirmed -> {
              if (attempt.isReleased() && isResumable()) {
                if (!confirmed) {
                  return Optional.of(unconfirmed(progress));
                }
                stepOf.callIsOver(reference(), false, null);
              }
              if (why == null || !isResumable()) {
                // The caller would take a listed exception for the end of the run.
                return endsRun(progress, thrown)
                    ? Optional.of(unfinished(interruption(Decision.IN_PROGRESS)))
                    : Optional.empty();
              }
              Outcome<T> outcome = unfinished(why);
              return !endsRun(progress, thrown) && saysMore(thrown, why)
                  ? Optional.empty()
                  : Optional.of(outcome);
            });
  }

  private void requireNoFailure(byte[] stored) throws Exception {
    StoredException failure = StoredException.in(stored);
    if (failure == null) {
      stepOf.callIsOver(reference(), true, null);
      return;
    }
    // A stored name makes no class but one that the application has listed.
    ResumePolicy resume = call.policy().resume();
    Exception again =
        Objects.requireNonNullElseGet(
            resume == null
                ? null
                : failure.madeAgain(resume::endsRun, ExceptionClasses.loaderFor(resume)),
            () -> new RunFailedException(failure.className(), failure.message()));
    stepOf.callIsOver(reference(), true, again);
    throw again;
  }

  private boolean endsRun(RunProgress progress, Throwable thrown) {
    ResumePolicy resume = call.policy().resume();
    return resume != null && (resume.endsRun(thrown) || progress.isFinalFailure(thrown));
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

  /**
   * Another try could still come to another end, so a refusal that the store has not confirmed is
   * not given out.
   */
  private Outcome<T> unconfirmed(RunProgress progress) {
    return unfinished(
        requireNonNullElse(progress.interruption(), interruption(Decision.IN_PROGRESS)));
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

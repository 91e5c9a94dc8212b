package dev.semel.internal.operations;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.Decision;
import dev.semel.Outcome;
import dev.semel.internal.engine.Call;
import dev.semel.internal.engine.CurrentAttempt;
import dev.semel.internal.engine.Interruption;
import dev.semel.internal.engine.ResumePolicy;
import dev.semel.internal.engine.Run;
import dev.semel.internal.engine.RunEnds;
import dev.semel.internal.engine.RunProgress;
import dev.semel.internal.engine.Verdict;
import dev.semel.internal.record.Loss;
import dev.semel.internal.transaction.SqlStates;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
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
  private final ClassLoader loader;
  private final RunProgress caller;

  /** The caller counts only for a resumable operation, and from now on has it as an open step. */
  OperationCall(
      Call call,
      OperationResults<T> results,
      List<Class<? extends Throwable>> harmless,
      ClassLoader loader,
      @Nullable RunProgress caller) {
    this.call = call;
    this.results = results;
    this.harmless = harmless;
    this.loader = loader;
    this.caller = caller != null && isResumable() ? caller : new RunProgress();
    this.caller.callIsOpen(reference(), interruption(Decision.INTERRUPTED));
  }

  public Call call() {
    return call;
  }

  /** The outcome of a call that may not run. Throws what has ended an earlier run for good. */
  public Outcome<T> refused(Verdict verdict) throws Exception {
    byte[] stored =
        verdict instanceof Verdict.Replay replay
            ? replay.result()
            : verdict instanceof Verdict.NotStored notStored ? notStored.summary() : null;
    if (stored != null) {
      FinalFailure failure = FinalFailure.in(stored);
      Exception again =
          failure == null ? null : failure.toException(call.policy().resume(), loader);
      caller.callIsOver(reference(), true, again);
      if (again != null) {
        throw again;
      }
      return verdict instanceof Verdict.Replay
          ? results.replay(stored, reference())
          : new Outcome.NotStored<>();
    }
    return switch (verdict.decision()) {
      case KEY_REUSED -> {
        caller.callIsOver(reference(), false, null);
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
    Interruption why = attempt.interruptionAtEnd();
    if (why != null && isResumable() && attempt.progress().isStopped()) {
      return ends.abandon(run, Loss.EXCEPTION).thenApply(ended -> unfinished(why));
    }
    if (attempt.isDeclaredUnknown()) {
      caller.callIsOpen(reference(), interruption(Decision.OUTCOME_UNKNOWN));
    } else {
      caller.callIsOver(reference(), !attempt.isReleased(), null);
    }
    return ends.complete(run, results.toStore(value, reference()))
        .thenApply(ended -> new Outcome.Done<>(value, false));
  }

  /** Ends a run whose work has thrown. Empty if the caller gets that exception. */
  public CompletionStage<Optional<Outcome<T>>> threw(RunEnds ends, Run run, Throwable thrown) {
    var attempt = (CurrentAttempt) run.attempt();
    RunProgress progress = attempt.progress();
    ResumePolicy resume = call.policy().resume();
    boolean settled = !attempt.isDeclaredUnknown() && progress.interruption() == null;
    if (settled
        && resume != null
        && (resume.endsRun(thrown) || progress.isFinalFailure(thrown))
        && attempt.interruptionAtEnd() == null) {
      return ends.complete(run, FinalFailure.resultOf(thrown))
          .thenApply(stored -> failedForGood(stored, progress, thrown));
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
            ended -> {
              if (attempt.isReleased() && !attempt.followsLostRun()) {
                caller.callIsOver(reference(), false, null);
              }
              if (why == null || resume == null) {
                return Optional.empty();
              }
              Outcome<T> outcome = unfinished(why);
              return isApplicationsOwn(why, thrown) ? Optional.empty() : Optional.of(outcome);
            });
  }

  /**
   * A refusal that the store has not confirmed could still be finished later, so it is not given
   * out.
   */
  private Optional<Outcome<T>> failedForGood(
      boolean stored, RunProgress progress, Throwable thrown) {
    if (!stored) {
      return Optional.of(
          unfinished(
              requireNonNullElse(progress.interruption(), interruption(Decision.IN_PROGRESS))));
    }
    caller.callIsOver(reference(), true, thrown);
    return Optional.empty();
  }

  /**
   * Whether an exception says more than an outcome would, as that of the step which is now in
   * doubt.
   */
  private boolean isApplicationsOwn(Interruption why, Throwable thrown) {
    ResumePolicy resume = requireNonNull(call.policy().resume());
    return !resume.endsRun(thrown)
        && (why.decision() == Decision.INTERRUPTED
            || (why.decision() == Decision.OUTCOME_UNKNOWN
                && SqlStates.causes(thrown).noneMatch(Interruption.Stop.class::isInstance)));
  }

  private Outcome<T> unfinished(Interruption why) {
    caller.callIsOpen(reference(), why);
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

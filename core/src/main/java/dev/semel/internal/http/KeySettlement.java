package dev.semel.internal.http;

import dev.semel.Decision;
import dev.semel.internal.http.RunFacts.Author;
import dev.semel.internal.http.RunFacts.End;
import dev.semel.internal.http.RunFacts.Start;
import dev.semel.internal.run.CurrentAttempt;
import dev.semel.internal.run.Interruption;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.RunEnds;
import dev.semel.internal.run.RunProgress;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends a run as its {@link KeyFate} says. Only the first end counts. Each stage gives the problem
 * that the client must get in place of the run's own answer, if there is one.
 */
record KeySettlement(RunEnds ends, Run run, Route route, Key key, @Nullable Throwable exception) {
  private static final Logger log = LoggerFactory.getLogger(KeySettlement.class);
  private static final StoredResponse FORBIDDEN = StoredResponse.error(403);
  private static final StoredResponse SERVER_ERROR = StoredResponse.error(500);

  /** Unless the response is {@code whole}, only its status and location can be stored. */
  CompletionStage<Optional<ProblemDetails>> answered(
      Start start, End end, Author author, StoredResponse response, boolean whole) {
    return settle(
        facts(start, end, author, response.status(), response.header("Retry-After") != null),
        response,
        whole);
  }

  /** An outer filter will answer the denial, so it counts as the 403 that it is about to become. */
  CompletionStage<Optional<ProblemDetails>> denied(Start start, Author author) {
    return answered(start, End.DENIED, author, FORBIDDEN, true);
  }

  /** If the exception ends the run for good, retries get the 500 that it is about to become. */
  CompletionStage<Optional<ProblemDetails>> unanswered(Start start, End end) {
    return settle(facts(start, end, Author.APPLICATION, 0, false), SERVER_ERROR, true);
  }

  /** Whether the run, or an operation that it has called, may go on after this try. */
  boolean mayBeResumed() {
    return route.resumes() || attempt().progress().interruption() != null;
  }

  private RunFacts facts(Start start, End end, Author author, int status, boolean retryAfter) {
    return new RunFacts(
        start,
        end,
        author,
        status,
        retryAfter,
        key.source(),
        attempt().isReleased(),
        attempt().isDeclaredUnknown(),
        steps());
  }

  private RunFacts.Steps steps() {
    RunProgress progress = attempt().progress();
    if (attempt().interruptionAtEnd() != null) {
      return progress.isStopped() ? RunFacts.Steps.STOPPED : RunFacts.Steps.UNFINISHED;
    }
    if (progress.hasBegun() && !progress.hasReachedStep()) {
      // Even a listed exception is not final here: an operation of the earlier try may be going on.
      return RunFacts.Steps.BEGUN_EARLIER;
    }
    if (exception != null && (route.failsOn(exception) || progress.isFinalFailure(exception))) {
      return RunFacts.Steps.FAILED_FOR_GOOD;
    }
    if (!progress.hasReachedStep()) {
      return RunFacts.Steps.NONE;
    }
    return progress.didStepThrow() ? RunFacts.Steps.UNFINISHED : RunFacts.Steps.BEGUN;
  }

  private CompletionStage<Optional<ProblemDetails>> settle(
      RunFacts facts, StoredResponse response, boolean whole) {
    return switch (KeyFate.of(facts, route)) {
      case STORE ->
          ends.complete(run, ResponseCodec.result(response, whole))
              .thenApply(confirmed -> confirmed ? Optional.empty() : insteadOfUnconfirmed(facts));
      case STORE_IN_DOUBT ->
          ends.completeInDoubt(run, ResponseCodec.result(response, whole))
              .thenApply(any -> Optional.empty());
      case FREE -> {
        warnIfRefusedFromInside(facts);
        yield ends.release(run).thenApply(any -> Optional.empty());
      }
      case DOUBT -> {
        Optional<ProblemDetails> instead = insteadOfUnfinished(facts);
        yield ends.abandon(run, facts.loss()).thenApply(any -> instead);
      }
      case ROLL_BACK -> ends.release(run).thenApply(any -> Optional.empty());
    };
  }

  /** Until the store has a refusal, a retry could still finish the run. */
  private Optional<ProblemDetails> insteadOfUnconfirmed(RunFacts facts) {
    RunProgress progress = attempt().progress();
    boolean holds = !mayReadAsRefusal(facts) && progress.answerHoldsUnconfirmed();
    return !route.resumes() || facts.steps() == RunFacts.Steps.NONE || holds
        ? Optional.empty()
        : Optional.of(problem(progress.interruption()));
  }

  /**
   * A client reads a 4xx as "nothing happened" and pays again, and then the first payment is
   * finished too.
   */
  private Optional<ProblemDetails> insteadOfUnfinished(RunFacts facts) {
    return facts.end() != End.CUT_OFF
            && mayBeResumed()
            && (facts.steps() == RunFacts.Steps.STOPPED || mayReadAsRefusal(facts))
        ? Optional.of(problem(attempt().progress().interruption()))
        : Optional.empty();
  }

  /** An outer filter or an error page may make any status of an exception. */
  private static boolean mayReadAsRefusal(RunFacts facts) {
    return facts.end() == End.THREW || facts.status() / 100 == 4;
  }

  /** Listeners hear of the problem too. */
  private ProblemDetails problem(@Nullable Interruption why) {
    boolean retryGoesOn = route.resumes() && !attempt().isDeclaredUnknown();
    Interruption told =
        why != null && why.decision() != Decision.INTERRUPTED
            ? why
            : new Interruption(
                retryGoesOn ? Decision.INTERRUPTED : Decision.OUTCOME_UNKNOWN,
                attempt().reference(),
                null);
    run.report(told.decision());
    return Problems.interruption(told);
  }

  private CurrentAttempt attempt() {
    return (CurrentAttempt) run.attempt();
  }

  /** The application may not know that such a refusal makes a retry repeat what came before it. */
  private void warnIfRefusedFromInside(RunFacts facts) {
    int status = facts.status();
    boolean refused =
        facts.author() == Author.SEMEL
            || status == 423
            || (status == 403 && facts.end() != End.ANSWERED);
    if (refused
        && facts.start() == Start.BEGAN
        && !facts.released()
        && route.takeFreedKeyWarning()) {
      log.warn(
          "A refusal with {} from inside the handler on {} has freed its key, so a retry runs the"
              + " handler again. Take locks and check rights before any side effect, or leave {}"
              + " out of retryable-statuses to keep the key. This is logged once for each route.",
          status,
          route.name(),
          status == 503 ? 423 : status);
    }
  }
}

package dev.semel.internal.http;

import dev.semel.Decision;
import dev.semel.RunCancelledException;
import dev.semel.internal.record.Loss;
import dev.semel.internal.run.CurrentAttempt;
import dev.semel.internal.run.Fate;
import dev.semel.internal.run.Interruption;
import dev.semel.internal.run.Progress;
import dev.semel.internal.run.Report;
import dev.semel.internal.run.Report.End;
import dev.semel.internal.run.Run;
import dev.semel.internal.transaction.SqlStates;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Ends a request's run. Each stage ends when the store has answered, or the backlog has taken the
 * call over. It gives the problem that the client must get in place of the run's own answer, if
 * there is one.
 */
public record RunEnder(Run run, Route route, RunReport report) {
  private static final StoredResponse FORBIDDEN = StoredResponse.error(403);
  private static final StoredResponse SERVER_ERROR = StoredResponse.error(500);

  /**
   * Ends the run on its response. Unless that is {@code whole}, only its status and location can be
   * stored.
   */
  public CompletableFuture<Optional<ProblemDetails>> answered(
      StoredResponse response, boolean whole) {
    if (run.policy().retryable().has(response.status())) {
      report.mayFreeKeyWith(response.status());
    }
    return end(report.answered(response.status()), response, whole);
  }

  /**
   * An exception has reached the filter. If a problem takes its place, it must go no further.
   *
   * @param isDenial whether a security filter in front will answer it, which then counts as a 403
   */
  public CompletableFuture<Optional<ProblemDetails>> threw(Throwable failure, boolean isDenial) {
    if (!report.hasFailed()) {
      report.threw(failure);
    }
    return isDenial ? answered(FORBIDDEN, true) : failed(Loss.EXCEPTION);
  }

  /** Ends a run that has no response. */
  public CompletableFuture<Optional<ProblemDetails>> failed(Loss loss) {
    Throwable thrown = report.exception();
    if (loss != Loss.CUT_OFF
        && thrown != null
        && SqlStates.causes(thrown).anyMatch(RunCancelledException.class::isInstance)) {
      ProblemDetails cancelled = Problems.cancelled();
      return answered(StoredResponse.of(cancelled), true)
          .thenApply(instead -> instead.or(() -> Optional.of(cancelled)));
    }
    return end(
        report.unanswered(loss == Loss.CUT_OFF ? End.CUT_OFF : End.ESCAPED), SERVER_ERROR, true);
  }

  /** Whether the run, or an operation that it has called, may go on after this try. */
  public boolean mayBeResumed() {
    return run.policy().resumes() || run.attempt().progress().interruption() != null;
  }

  /**
   * Whether retries will get the answer, if the handler's exception is answered with this status.
   */
  public boolean wouldStore(int status) {
    Fate fate = run.fateOf(new Report(End.THREW, report.hasBegun(), status, report.exception()));
    return fate == Fate.STORE || fate == Fate.STORE_IN_DOUBT;
  }

  private CompletableFuture<Optional<ProblemDetails>> end(
      Report said, StoredResponse response, boolean whole) {
    // A retry of a thrown refusal does not run, so what it gets must not ask for another.
    boolean thrownRefusal = said.end() != End.RETURNED && said.status() / 100 == 4;
    return run.end(
            said,
            () ->
                ResponseCodec.result(
                    thrownRefusal ? response.without("Retry-After") : response, whole))
        .thenApply(ended -> mustReplace(said, ended) ? Optional.of(problem()) : Optional.empty());
  }

  /**
   * A client reads a 4xx as "nothing happened" and pays again, and then the first payment is
   * finished too.
   */
  private boolean mustReplace(Report said, Run.Ended ended) {
    // An outer filter or an error page may make any status of an exception.
    boolean readsAsRefusal = said.end() == End.ESCAPED || said.status() / 100 == 4;
    // With no step begun, nothing can be finished later, so a denial may read as one.
    boolean deniedAtOnce =
        said.end() == End.THREW
            && ended.steps() == Progress.NONE
            && !run.attempt().isDeclaredUnknown();
    return switch (ended.fate()) {
      case DOUBT ->
          said.end() != End.CUT_OFF
              && !deniedAtOnce
              && mayBeResumed()
              && (ended.steps() == Progress.STOPPED || readsAsRefusal);
      // Until the store has the answer, a retry could still come to another.
      case STORE, STORE_IN_DOUBT ->
          !ended.confirmed()
              && run.policy().resumes()
              && ended.steps() != Progress.NONE
              && (readsAsRefusal || !run.attempt().progress().answerHoldsUnconfirmed());
      case FREE, ROLL_BACK -> false;
    };
  }

  /** Listeners hear of the problem too. */
  private ProblemDetails problem() {
    CurrentAttempt attempt = run.attempt();
    Interruption why = attempt.progress().interruption();
    boolean retryGoesOn = run.policy().resumes() && !attempt.isDeclaredUnknown();
    Interruption told =
        why != null && why.decision() != Decision.INTERRUPTED
            ? why
            : new Interruption(
                retryGoesOn ? Decision.INTERRUPTED : Decision.OUTCOME_UNKNOWN,
                why != null && attempt.delegates() ? why.reference() : attempt.reference(),
                null);
    run.report(told.decision());
    return Problems.interruption(told);
  }
}

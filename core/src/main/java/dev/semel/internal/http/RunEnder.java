package dev.semel.internal.http;

import dev.semel.internal.http.RunFacts.Author;
import dev.semel.internal.http.RunFacts.End;
import dev.semel.internal.http.RunFacts.Start;
import dev.semel.internal.http.RunReport.Failure;
import dev.semel.internal.record.Loss;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.RunEnds;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * Puts what the filter and the framework have seen of a run into plain facts, and has its key
 * settled. Each stage ends when the store has answered, or the backlog has taken the call over. It
 * gives the problem that must replace the answer of a resumable run, if there is one.
 */
public record RunEnder(RunEnds ends, Run run, Route route, Key key, RunReport report) {
  /**
   * Ends the run on the handler's response.
   *
   * @param uploadRefused whether the handler was denied its upload, and so had nothing to act on
   * @param dispatched whether the response comes from an async dispatch
   */
  public CompletionStage<Optional<ProblemDetails>> answered(
      StoredResponse response, boolean whole, boolean uploadRefused, boolean dispatched) {
    // A security filter can deny the dispatch that only reports work which is already done.
    boolean deniedAfterWork = dispatched && (response.status() == 401 || response.status() == 403);
    return settlement()
        .answered(
            start(uploadRefused),
            report.hasFailed() ? End.EXCEPTION_ANSWERED : End.ANSWERED,
            deniedAfterWork ? Author.FRAMEWORK_AFTERWARDS : author(),
            response,
            whole);
  }

  /**
   * An exception has reached the filter. Unless it is a denial or the run {@link #mayBeResumed},
   * {@link #failed} ends the run. With a problem, the exception must go no further.
   *
   * @param kind counts only if the framework has reported no failure
   */
  public CompletionStage<Optional<ProblemDetails>> threw(Throwable failure, Failure kind) {
    if (!report.hasFailed()) {
      report.failed(kind, failure);
    }
    if (report.failedAs(Failure.DENIAL) || report.failedAs(Failure.DENIED_MIDWAY)) {
      return settlement().denied(start(false), author());
    }
    return mayBeResumed()
        ? failed(Loss.EXCEPTION, false)
        : CompletableFuture.completedStage(Optional.empty());
  }

  public boolean mayBeResumed() {
    return settlement().mayBeResumed();
  }

  public CompletionStage<Optional<ProblemDetails>> failed(Loss loss, boolean uploadRefused) {
    return settlement()
        .unanswered(start(uploadRefused), loss == Loss.CUT_OFF ? End.CUT_OFF : End.THREW);
  }

  private KeySettlement settlement() {
    return new KeySettlement(ends, run, route, key, report.hasFailed() ? report.exception() : null);
  }

  private Start start(boolean uploadRefused) {
    return report.neverBegan()
        ? Start.NEVER_BEGAN
        : uploadRefused ? Start.WITHOUT_UPLOAD : Start.BEGAN;
  }

  private Author author() {
    if (report.failedAs(Failure.DENIED_MIDWAY)) {
      return Author.FRAMEWORK_MIDWAY;
    }
    if (report.failedAs(Failure.AFTER_RETURN)) {
      return Author.FRAMEWORK_AFTERWARDS;
    }
    return report.isRefusedBySemel() ? Author.SEMEL : Author.APPLICATION;
  }
}

package dev.semel.servlet.internal;

import dev.semel.internal.delivery.Stages;
import dev.semel.internal.http.RunEnder;
import dev.semel.internal.http.RunReport;
import dev.semel.internal.run.Policy;
import dev.semel.internal.run.Report;
import dev.semel.internal.run.RunScope;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The report of a servlet request's run, kept in an attribute. */
public final class HandlerReport extends RunReport {
  private static final String ATTRIBUTE = HandlerReport.class.getName();

  private final DispatcherType dispatch;
  private final String uri;
  private volatile @Nullable RunEnder ender;

  private HandlerReport(HttpServletRequest request) {
    dispatch = request.getDispatcherType();
    uri = request.getRequestURI();
  }

  static HandlerReport attachTo(HttpServletRequest request) {
    var report = new HandlerReport(request);
    request.setAttribute(ATTRIBUTE, report);
    return report;
  }

  /** Empty unless the request has a key. */
  public static Optional<HandlerReport> of(ServletRequest request) {
    return Optional.ofNullable((HandlerReport) request.getAttribute(ATTRIBUTE));
  }

  /**
   * Whether this is the dispatch that the filter has passed on. A forward or an async dispatch
   * follows other work.
   */
  public boolean isFirstDispatch(HttpServletRequest request) {
    return request.getDispatcherType() == dispatch && request.getRequestURI().equals(uri);
  }

  /** No handler has begun in this dispatch, which counts only in the first. */
  public void notBegunIn(HttpServletRequest request) {
    if (isFirstDispatch(request)) {
      notBegun();
    }
  }

  /** Runs the undos of a run that this exception ends for good. */
  public void undoIfRefused(Throwable failure) {
    RunEnder run = ender;
    if (run != null && run.run().attempt().endsRun(failure)) {
      try (var scope = RunScope.enter(run.run().attempt())) {
        var unused = Stages.result(run.run().finishSteps(Report.escaped(failure)));
      }
    }
  }

  void endedBy(RunEnder run) {
    ender = run;
  }

  /**
   * Notes that a lock or a version check has thrown. True if retries will get the refusal that
   * answers it.
   */
  boolean refusedWith(int status) {
    if (!hasFailed()) {
      threw(null);
    }
    RunEnder run = ender;
    return run != null && run.wouldStore(status);
  }

  boolean hasChosenKey() {
    RunEnder run = ender;
    return run != null && run.run().policy().key() == Policy.KeySource.CHOSEN;
  }
}

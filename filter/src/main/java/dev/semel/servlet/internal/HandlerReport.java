package dev.semel.servlet.internal;

import dev.semel.internal.http.RunReport;
import dev.semel.servlet.Problem;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;

/** The report of a servlet request's run, kept in an attribute. */
public final class HandlerReport extends RunReport {
  private static final String ATTRIBUTE = HandlerReport.class.getName();

  private final DispatcherType dispatch;
  private final String uri;
  private volatile boolean storesRefusalsUnderHeaderKey;

  private HandlerReport(HttpServletRequest request) {
    dispatch = request.getDispatcherType();
    uri = request.getRequestURI();
  }

  static HandlerReport attachTo(HttpServletRequest request) {
    var report = new HandlerReport(request);
    request.setAttribute(ATTRIBUTE, report);
    return report;
  }

  void storesRefusalsUnderHeaderKey() {
    storesRefusalsUnderHeaderKey = true;
  }

  /** Notes that Semel refuses from inside the handler, and gives the problem to send. */
  Problem refusing(Problem problem) {
    refusedBySemel();
    return storesRefusalsUnderHeaderKey ? Conflicts.underHeaderKey(problem) : problem;
  }

  /** Empty unless the request has a key. */
  public static Optional<HandlerReport> of(ServletRequest request) {
    return Optional.ofNullable((HandlerReport) request.getAttribute(ATTRIBUTE));
  }

  /**
   * No handler has begun in this dispatch. That counts only in the one that the filter passed on,
   * since a forward or an async dispatch follows other work.
   */
  public void notBegunIn(HttpServletRequest request) {
    if (request.getDispatcherType() == dispatch && request.getRequestURI().equals(uri)) {
      notBegun();
    } else {
      begun();
    }
  }
}

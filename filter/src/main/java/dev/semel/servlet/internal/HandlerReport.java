package dev.semel.servlet.internal;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a run beyond its response. A framework fills it in. Without one the handler
 * counts as begun, and its response as its own word.
 */
public final class HandlerReport {
  private static final String ATTRIBUTE = HandlerReport.class.getName();

  /** Where an exception came from. */
  public enum Failure {
    /** The application's code threw it. */
    THROWN,
    /** The application threw it to deny access, which an outer filter answers with 401 or 403. */
    DENIAL,
    /** The framework denied a call that the handler made, perhaps after other work. */
    DENIED_MIDWAY,
    /** The handler had returned, and then the framework failed, or denied the result. */
    AFTER_RETURN,
    /** The framework will take it for a client that has hung up, and answer nothing. */
    TAKEN_FOR_HANG_UP
  }

  private final DispatcherType dispatch;
  private final String uri;
  private volatile boolean notBegun;
  private volatile boolean refusedBySemel;
  private volatile @Nullable Failure failure;
  private volatile @Nullable Throwable exception;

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
   * No handler has begun in this dispatch. That counts only in the one that the filter passed on,
   * since a forward or an async dispatch follows other work.
   */
  public void notBegunIn(HttpServletRequest request) {
    notBegun = request.getDispatcherType() == dispatch && request.getRequestURI().equals(uri);
  }

  public void begun() {
    notBegun = false;
  }

  public void failed(Failure kind, @Nullable Throwable cause) {
    failure = kind;
    exception = cause;
  }

  /** The handler was called again, and this time returned. */
  public void recovered() {
    failure = null;
  }

  public boolean hasFailed() {
    return failure != null;
  }

  /** The response is a refusal that Semel has written, such as that of a busy lock. */
  void refusedBySemel() {
    refusedBySemel = true;
  }

  boolean isRefusedBySemel() {
    return refusedBySemel;
  }

  boolean neverBegan() {
    return notBegun;
  }

  boolean failedAs(Failure kind) {
    return failure == kind;
  }

  @Nullable Throwable exception() {
    return exception;
  }
}

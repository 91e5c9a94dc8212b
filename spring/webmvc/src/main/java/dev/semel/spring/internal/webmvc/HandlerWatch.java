package dev.semel.spring.internal.webmvc;

import dev.semel.servlet.internal.HandlerReport;
import dev.semel.servlet.internal.PendingTransaction;
import dev.semel.spring.internal.web.ControllerCall;
import dev.semel.spring.internal.web.Failures;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.resource.ResourceHttpRequestHandler;

/**
 * Follows one request's handler, and reports whether it began and how it failed. As the last
 * interceptor it also begins a transactional run after the others have set the request up, and ends
 * it before they take that down.
 */
final class HandlerWatch implements HandlerInterceptor {
  private static final String ATTRIBUTE = HandlerWatch.class.getName();

  private final HandlerReport report;

  private final ControllerCall call;
  private volatile @Nullable HandlerMethod method;
  private volatile boolean returned;
  private volatile boolean gaveStatus;

  private HandlerWatch(HandlerReport report, boolean isFirst) {
    this.report = report;
    call = new ControllerCall(report, isFirst);
  }

  ControllerCall call() {
    return call;
  }

  static HandlerWatch attachTo(HttpServletRequest request, HandlerReport report) {
    var watch = new HandlerWatch(report, report.isFirstDispatch(request));
    request.setAttribute(ATTRIBUTE, watch);
    report.notBegunIn(request);
    return watch;
  }

  static @Nullable HandlerWatch of(HttpServletRequest request) {
    return (HandlerWatch) request.getAttribute(ATTRIBUTE);
  }

  @Override
  public boolean preHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    PendingTransaction transaction = PendingTransaction.of(request).orElse(null);
    if (transaction != null) {
      if (!transaction.seesAllOf(response) && OpenInView.isOn()) {
        throw new IllegalStateException(
            "A filter behind Semel's wraps the response of a transactional route, and open-in-view"
                + " would close the session before the commit. Remove semel.filter-order, or set"
                + " spring.jpa.open-in-view=false.");
      }
      if (!transaction.begin()) {
        return false;
      }
    }
    method = handler instanceof HandlerMethod controller ? controller : null;

    if (!(handler instanceof ResourceHttpRequestHandler)) {
      // That one gets every path that no controller has, and does nothing for a write.
      report.enter();
      report.gave(response.getStatus());
    }
    return true;
  }

  @Override
  public void postHandle(
      HttpServletRequest request,
      HttpServletResponse response,
      Object handler,
      @Nullable ModelAndView view) {
    returned = true;
    if (!gaveStatus) {
      gave(request, response.getStatus());
    }
  }

  /** The handler's result has this status, before an advice or an interceptor has seen it. */
  void gave(HttpServletRequest request, int status) {
    // The target of a forward cannot speak for the work that came before it.
    if (report.isFirstDispatch(request) || request.getDispatcherType() == DispatcherType.ASYNC) {
      gaveStatus = true;
      report.gave(status);
    }
  }

  @Override
  public void afterCompletion(
      HttpServletRequest request,
      HttpServletResponse response,
      Object handler,
      @Nullable Exception failure) {
    if (failure != null && !report.hasFailed()) {
      failed(request, failure);
    }
    PendingTransaction.of(request)
        .ifPresent(
            transaction -> {
              if (failure != null) {
                transaction.undo();
              } else if (transaction.seesAllOf(response)) {
                transaction.end();
              }
            });
  }

  /** Spring could not make one of the arguments, and so will not call the method. */
  void argumentFailed(HttpServletRequest request) {
    if (!returned) {
      report.notBegunIn(request);
    }
  }

  /** An exception has reached the dispatcher servlet. */
  void failed(HttpServletRequest request, Exception failure) {
    HandlerMethod handler = method;
    if (handler != null && Failures.refusesArgumentsOf(handler, failure)) {
      argumentFailed(request);
    }
    if (request.getDispatcherType() == DispatcherType.ASYNC) {
      call.failedLater(failure);
    } else if (returned) {
      report.overruled(failure);
    } else {
      call.failed(failure);
    }
  }
}

package dev.semel.spring.internal.webmvc;

import dev.semel.internal.http.RunReport.Failure;
import dev.semel.servlet.internal.HandlerReport;
import dev.semel.servlet.internal.PendingTransaction;
import dev.semel.spring.internal.web.FailureOrigin;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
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
  private @Nullable HandlerMethod method;
  private volatile Stage stage = Stage.NOT_REACHED;

  /** How far the handler has come. */
  enum Stage {
    NOT_REACHED,
    /** Spring is resolving its arguments, or it is running, or its result is being written. */
    CALLED,
    /** The same, but it has not begun: it has a proxy, which will say when it does. */
    BEHIND_PROXY,
    RUNNING,
    /** It has returned to its proxy, or has been rendered. */
    RETURNED
  }

  private HandlerWatch(HandlerReport report) {
    this.report = report;
  }

  static HandlerWatch attachTo(HttpServletRequest request, HandlerReport report) {
    var watch = new HandlerWatch(report);
    request.setAttribute(ATTRIBUTE, watch);
    report.notBegunIn(request);
    return watch;
  }

  /** The watch whose handler the dispatcher servlet is calling on this thread. */
  static @Nullable HandlerWatch ofThisThread() {
    RequestAttributes request = RequestContextHolder.getRequestAttributes();
    try {
      return request != null
              && request.getAttribute(ATTRIBUTE, RequestAttributes.SCOPE_REQUEST)
                  instanceof HandlerWatch watch
          ? watch
          : null;
    } catch (IllegalStateException requestHasEnded) {
      return null;
    }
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
    stage = method != null && EntryAdvice.watches(method) ? Stage.BEHIND_PROXY : Stage.CALLED;
    if (!(handler instanceof ResourceHttpRequestHandler)) {
      // That one gets every path that no controller has, and does nothing for a write.
      report.begun();
    }
    return true;
  }

  @Override
  public void postHandle(
      HttpServletRequest request,
      HttpServletResponse response,
      Object handler,
      @Nullable ModelAndView view) {
    stage = Stage.RETURNED;
  }

  @Override
  public void afterCompletion(
      HttpServletRequest request,
      HttpServletResponse response,
      Object handler,
      @Nullable Exception failure) {
    if (failure != null && !report.hasFailed()) {
      report.failed(stage == Stage.RETURNED ? Failure.AFTER_RETURN : Failure.THROWN, failure);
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

  /** Calls the handler for its proxy, behind all other advice. */
  @Nullable Object call(MethodInvocation call) throws Throwable {
    if (method == null
        || !method.getMethod().getName().equals(call.getMethod().getName())
        || stage == Stage.RUNNING
        || stage == Stage.RETURNED) {
      return call.proceed();
    }
    stage = Stage.RUNNING;
    try {
      Object result = call.proceed();
      report.recovered();
      stage = Stage.RETURNED;
      return result;
    } catch (Throwable e) {
      // An aspect may swallow it, and then no exception resolver hears of it.
      report.failed(Failure.THROWN, e);
      stage = Stage.CALLED;
      throw e;
    }
  }

  /** An exception has reached the dispatcher servlet. */
  void failed(HttpServletRequest request, Exception failure) {
    boolean called = stage == Stage.CALLED || stage == Stage.BEHIND_PROXY;
    if (called
        && (FailureOrigin.isFromBinding(failure)
            || (stage == Stage.BEHIND_PROXY && FailureOrigin.isFromCheck(failure)))) {
      report.notBegunIn(request);
    }
    boolean resultRefused =
        stage == Stage.RETURNED
            && request.getDispatcherType() != DispatcherType.ASYNC
            && FailureOrigin.isFromCheck(failure);
    report.failed(resultRefused ? Failure.AFTER_RETURN : FailureOrigin.kindOf(failure), failure);
  }
}

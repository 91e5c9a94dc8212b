package dev.semel.spring.internal.webflux;

import dev.semel.internal.http.RunReport;
import dev.semel.spring.internal.web.ControllerCall;
import dev.semel.spring.internal.web.ControllerProxies;
import dev.semel.spring.internal.web.Failures;
import org.jspecify.annotations.Nullable;
import org.springframework.core.PriorityOrdered;
import org.springframework.http.HttpStatus;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.resource.ResourceWebHandler;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Follows one request's handler, and reports whether it began and how it failed. */
final class HandlerWatch {
  private static final String ATTRIBUTE = HandlerWatch.class.getName();

  private final RunReport report;
  private final Dispatch dispatch;
  private final ControllerCall call;
  private volatile boolean dispatched;

  /** Whether a second dispatch has followed other work, as a gateway's fallback does. */
  private volatile boolean forwarded;

  private volatile @Nullable HandlerMethod controller;

  /** Comes before the other mappings, and asks them. It leaves requests that have no key alone. */
  static final class FirstMapping implements HandlerMapping, PriorityOrdered {
    private final ControllerProxies proxies = new ControllerProxies();

    @Override
    public Mono<Object> getHandler(ServerWebExchange exchange) {
      HandlerWatch watch = of(exchange);
      return watch == null ? Mono.empty() : watch.find(exchange, proxies);
    }

    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }
  }

  HandlerWatch(RunReport report, Dispatch dispatch) {
    this.report = report;
    this.dispatch = dispatch;
    call = new ControllerCall(report, true);
  }

  static @Nullable HandlerWatch of(ServerWebExchange exchange) {
    return exchange.getAttribute(ATTRIBUTE);
  }

  void attachTo(ServerWebExchange exchange) {
    exchange.getAttributes().put(ATTRIBUTE, this);
  }

  /** Spring could not make one of the controller method's arguments, and so will not call it. */
  void argumentFailed() {
    if (!forwarded) {
      report.notBegun();
    }
  }

  /** An exception has reached Spring's search for an exception handler. */
  void failed(Throwable failure) {
    HandlerMethod handler = controller;
    if (handler != null && Failures.refusesArgumentsOf(handler, failure)) {
      argumentFailed();
    }
    call.failed(failure);
  }

  /** An exception has reached the filter. */
  void escaped(Throwable failure) {
    if (!report.hasFailed()) {
      failed(failure);
    }
  }

  private Mono<Object> find(ServerWebExchange exchange, ControllerProxies proxies) {
    if (dispatched) {
      forwarded = true;
      return Mono.empty();
    }
    dispatched = true;
    report.notBegun();
    return dispatch.find(exchange).map(handler -> found(handler, exchange, proxies));
  }

  private Object found(Object handler, ServerWebExchange exchange, ControllerProxies proxies) {
    boolean originRejected = HttpStatus.FORBIDDEN.equals(exchange.getResponse().getStatusCode());
    // The resource handler gets every path that no controller has, and does nothing for a write.
    if (originRejected || handler instanceof ResourceWebHandler) {
      return handler;
    }
    report.enter();
    if (handler instanceof HandlerMethod method) {
      controller = method;
      return proxies.watched(method, call);
    }
    return handler;
  }
}

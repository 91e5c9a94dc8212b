package dev.semel.spring.internal.webflux;

import dev.semel.internal.http.RunReport;
import dev.semel.internal.http.RunReport.Failure;
import dev.semel.internal.transaction.SqlStates;
import dev.semel.spring.internal.web.FailureOrigin;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.codec.EncodingException;
import org.springframework.http.HttpStatus;
import org.springframework.validation.method.MethodValidationException;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.HandlerMethodValidationException;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.resource.ResourceWebHandler;
import org.springframework.web.server.NotAcceptableStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** Follows one request's handler, and reports whether it began and how it failed. */
final class HandlerWatch {
  private static final String ATTRIBUTE = HandlerWatch.class.getName();

  private final RunReport report;
  private final Dispatch dispatch;
  private volatile boolean dispatched;

  /** Whether a second dispatch has followed other work, as a gateway's fallback does. */
  private volatile boolean forwarded;

  /** The controller method, until its proxy is seen to call it. Null if it has no such proxy. */
  private volatile @Nullable HandlerMethod behindProxy;

  private volatile @Nullable HandlerMethod controller;

  /** Comes before the other mappings, and asks them. It leaves requests that have no key alone. */
  static final class FirstMapping implements HandlerMapping, PriorityOrdered {
    @Override
    public Mono<Object> getHandler(ServerWebExchange exchange) {
      HandlerWatch watch = of(exchange);
      return watch == null ? Mono.empty() : watch.find(exchange);
    }

    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }
  }

  HandlerWatch(RunReport report, Dispatch dispatch) {
    this.report = report;
    this.dispatch = dispatch;
  }

  static @Nullable HandlerWatch of(ServerWebExchange exchange) {
    return exchange.getAttribute(ATTRIBUTE);
  }

  static Optional<HandlerWatch> of(ContextView context) {
    return context.getOrEmpty(ATTRIBUTE);
  }

  void attachTo(ServerWebExchange exchange) {
    exchange.getAttributes().put(ATTRIBUTE, this);
  }

  Context addTo(Context context) {
    return context.put(ATTRIBUTE, this);
  }

  /** Spring could not make one of the controller method's arguments, and so will not call it. */
  void argumentFailed() {
    if (!forwarded) {
      report.notBegun();
    }
  }

  /** The proxy has let a method of the controller run. */
  void entered() {
    behindProxy = null;
  }

  /** An exception has reached Spring's search for an exception handler. */
  void failed(Throwable failure) {
    Failure kind = kindOf(failure);
    HandlerMethod waiting = behindProxy;
    boolean checkedByProxy =
        waiting != null
            && FailureOrigin.isFromCheck(failure)
            && EntryAdvice.isFromProxy(failure, waiting);
    if (checkedByProxy && isAboutResult(failure)) {
      kind = Failure.AFTER_RETURN;
    }
    if (!forwarded
        && controller != null
        && ((checkedByProxy && kind != Failure.AFTER_RETURN) || isFromValidation(failure))) {
      report.notBegun();
    }
    report.failed(kind, failure);
  }

  /** An exception has reached the filter. */
  void escaped(Throwable failure) {
    if (!report.hasFailed()) {
      failed(failure);
    }
  }

  private Mono<Object> find(ServerWebExchange exchange) {
    if (dispatched) {
      forwarded = true;
      return Mono.empty();
    }
    dispatched = true;
    report.notBegun();
    return dispatch.find(exchange).doOnNext(handler -> found(handler, exchange));
  }

  private void found(Object handler, ServerWebExchange exchange) {
    boolean originRejected = HttpStatus.FORBIDDEN.equals(exchange.getResponse().getStatusCode());
    // The resource handler gets every path that no controller has, and does nothing for a write.
    if (originRejected || handler instanceof ResourceWebHandler) {
      return;
    }
    report.begun();
    if (handler instanceof HandlerMethod method) {
      controller = method;
      behindProxy = EntryAdvice.watches(method) ? method : null;
    }
  }

  private static Failure kindOf(Throwable failure) {
    if (failure instanceof NotAcceptableStatusException || failure instanceof EncodingException) {
      return Failure.AFTER_RETURN;
    }
    Failure kind = FailureOrigin.kindOf(failure);
    // A coroutine may rewrite the stack trace, but this type is what a method's check throws.
    boolean fromCheck =
        kind == Failure.DENIAL
            && SqlStates.causes(failure)
                .anyMatch(
                    cause ->
                        cause
                            .getClass()
                            .getName()
                            .endsWith(".authorization.AuthorizationDeniedException"));
    return fromCheck ? Failure.DENIED_MIDWAY : kind;
  }

  /** Whether Spring threw it as it validated the arguments, and not while it called the method. */
  private static boolean isFromValidation(Throwable failure) {
    return failure instanceof HandlerMethodValidationException
        && FailureOrigin.framesOf(failure)
            .limit(8)
            .anyMatch(frame -> frame.getMethodName().equals("applyArgumentValidation"));
  }

  /** Bean Validation names the result so in the path of a violation. */
  private static boolean isAboutResult(Throwable failure) {
    return failure instanceof MethodValidationException adapted
        ? adapted.isForReturnValue()
        : String.valueOf(failure.getMessage()).contains("<return value>");
  }
}

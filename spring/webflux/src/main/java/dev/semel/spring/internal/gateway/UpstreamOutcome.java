package dev.semel.spring.internal.gateway;

import static org.springframework.cloud.gateway.support.ServerWebExchangeUtils.CIRCUITBREAKER_EXECUTION_EXCEPTION_ATTR;
import static org.springframework.cloud.gateway.support.ServerWebExchangeUtils.CLIENT_RESPONSE_ATTR;

import dev.semel.Decision;
import dev.semel.internal.delivery.RareLog;
import dev.semel.internal.http.ProblemDetails;
import dev.semel.spring.internal.webflux.GuardedRun;
import io.micrometer.common.KeyValue;
import io.netty.handler.timeout.ReadTimeoutException;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.support.NotFoundException;
import org.springframework.cloud.gateway.support.ServiceUnavailableException;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Stands outside a route's filters, and decides the client's answer and the key's fate when a
 * guarded request gets no answer from the upstream.
 */
final class UpstreamOutcome implements GlobalFilter, Ordered {
  private static final Logger log = LoggerFactory.getLogger(UpstreamOutcome.class);
  private static final ProblemDetails UNREACHABLE =
      new ProblemDetails(
          503,
          "upstream-unreachable",
          "The service cannot be reached for now",
          "This try did nothing. Send it again with the same key after Retry-After seconds.",
          Map.of());

  private final RareLog outages = new RareLog(log);

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
    GuardedRun run = GuardedRun.of(exchange);
    // A fallback that leads to another route comes by a second time.
    if (run == null || UpstreamCall.of(exchange) != null) {
      return chain.filter(exchange);
    }
    var call = new UpstreamCall(run, exchange);
    return chain
        .filter(exchange.mutate().response(new UnframedAnswer(exchange)).build())
        .doOnSuccess(done -> answered(run, call, exchange))
        .onErrorResume(failure -> failed(run, call, exchange, failure));
  }

  /** The answer may be a fallback's, which knows no more of the upstream's work than we do. */
  private static void answered(GuardedRun run, UpstreamCall call, ServerWebExchange exchange) {
    if (call.close()) {
      if (exchange.getAttribute(CLIENT_RESPONSE_ATTR) == null) {
        run.cutOff();
      }
      return;
    }
    HttpStatusCode status = exchange.getResponse().getStatusCode();
    if (wasTurnedAway(call, exchange) && status != null && status.isError()) {
      run.attempt().release();
    }
  }

  private Mono<Void> failed(
      GuardedRun run, UpstreamCall call, ServerWebExchange exchange, Throwable failure) {
    if (call.close()) {
      String reference = run.attempt().reference();
      log.warn("The upstream gave no whole answer for reference {}: {}", reference, why(failure));
      run.cutOff();
      return refuse(run, unknown(isTimeout(failure), reference), exchange);
    }
    // A load balancer with no server, or an open circuit breaker. Any other filter that fails may
    // have done work of its own, so the guard's usual rules decide.
    if (wasTurnedAway(call, exchange)
        || failure instanceof NotFoundException
        || failure instanceof ServiceUnavailableException) {
      outages.warn(() -> "Cannot reach the upstream: " + why(failure));
      run.attempt().release();
      return refuse(run, UNREACHABLE, exchange);
    }
    return Mono.error(failure);
  }

  /** Also corrects the outcome on the request's span, which so far says that it runs. */
  private static Mono<Void> refuse(
      GuardedRun run, ProblemDetails problem, ServerWebExchange exchange) {
    ServerRequestObservationContext.findCurrent(exchange.getAttributes())
        .ifPresent(
            span -> span.addHighCardinalityKeyValue(KeyValue.of("semel.outcome", problem.code())));
    return run.refuse(problem);
  }

  /**
   * Of a call that was not sent: it got no connection, or a circuit breaker went to its fallback.
   */
  private static boolean wasTurnedAway(UpstreamCall call, ServerWebExchange exchange) {
    return call.wasTried()
        || exchange.getAttribute(CIRCUITBREAKER_EXECUTION_EXCEPTION_ATTR) != null;
  }

  private static ProblemDetails unknown(boolean timedOut, String reference) {
    return new ProblemDetails(
        timedOut ? 504 : 502,
        Decision.OUTCOME_UNKNOWN.code(),
        "The outcome of the request is unknown",
        (timedOut ? "The service did not answer in time" : "The service gave no whole answer")
            + ", and the request may have taken effect. Do not send it again under a new key."
            + " Check its result, or give support the reference "
            + reference
            + ".",
        Map.of("reference", reference));
  }

  private static boolean isTimeout(Throwable failure) {
    return failure instanceof ReadTimeoutException
        || failure instanceof TimeoutException
        || (failure instanceof ResponseStatusException named
            && HttpStatus.GATEWAY_TIMEOUT.isSameCodeAs(named.getStatusCode()));
  }

  private static String why(Throwable failure) {
    return NestedExceptionUtils.getMostSpecificCause(failure).toString();
  }
}

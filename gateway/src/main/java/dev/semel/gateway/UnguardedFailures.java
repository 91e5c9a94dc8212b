package dev.semel.gateway;

import dev.semel.internal.delivery.RareLog;
import dev.semel.spring.internal.webflux.GuardedRun;
import org.slf4j.LoggerFactory;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Gives unguarded requests the statuses that guarded ones get, where Spring would answer 500. */
final class UnguardedFailures implements GlobalFilter, Ordered {
  private final RareLog failures = new RareLog(LoggerFactory.getLogger(UnguardedFailures.class));

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
    ServerHttpResponse response = exchange.getResponse();
    return GuardedRun.of(exchange) != null
        ? chain.filter(exchange)
        : chain
            .filter(exchange)
            .onErrorResume(
                failure -> !response.isCommitted(), failure -> answer(response, failure));
  }

  private Mono<Void> answer(ServerHttpResponse response, Throwable failure) {
    OutOfMemory.exitOn(failure);
    failures.warn(() -> "An unguarded request got no answer from the upstream: " + failure);
    response.getHeaders().clear();
    HttpStatusCode status =
        failure instanceof ResponseStatusException refusal
            ? refusal.getStatusCode()
            : Failover.isUnreachable(failure)
                ? HttpStatus.SERVICE_UNAVAILABLE
                : HttpStatus.BAD_GATEWAY;
    return Mono.error(new ResponseStatusException(status, words(status.value())));
  }

  private static String words(int status) {
    return switch (status) {
      case 413 -> "The request is too large.";
      case 503 -> "The service cannot be reached. This try did nothing. Send it again in a moment.";
      case 504 -> "The service did not answer in time, and the request may have taken effect.";
      default -> "The service gave no whole answer, and the request may have taken effect.";
    };
  }
}

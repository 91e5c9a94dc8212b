package dev.semel.gateway;

import dev.semel.internal.delivery.RareLog;
import dev.semel.spring.internal.webflux.GuardedRun;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import javax.net.ssl.SSLHandshakeException;
import org.slf4j.LoggerFactory;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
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
    failures.warn(() -> "An unguarded request got no answer from the upstream: " + failure);
    response.getHeaders().clear();
    if (failure instanceof ResponseStatusException refusal) {
      response.setStatusCode(refusal.getStatusCode());
    } else if (failure instanceof ConnectException
        || failure instanceof NoRouteToHostException
        || failure instanceof UnknownHostException
        || failure instanceof SSLHandshakeException) {
      response.setStatusCode(HttpStatus.SERVICE_UNAVAILABLE);
      response.getHeaders().set(HttpHeaders.RETRY_AFTER, "1");
    } else {
      response.setStatusCode(HttpStatus.BAD_GATEWAY);
    }
    return response.setComplete();
  }
}

package dev.semel.gateway;

import dev.semel.internal.delivery.RareLog;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.LoggerFactory;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Refuses requests beyond the number that memory holds, before their keys are claimed. A request
 * counts while its client waits, and also while its call to the upstream outlives the client.
 */
final class RequestLimit implements WebFilter, GlobalFilter, Ordered {
  /** What a request under way may take of the heap, and as much again of direct memory. */
  private static final int BYTES_PER_REQUEST = 80 << 10;

  private static final String HOLDERS = RequestLimit.class.getName();

  private final RareLog refusals = new RareLog(LoggerFactory.getLogger(RequestLimit.class));
  private final long limit = Runtime.getRuntime().maxMemory() / BYTES_PER_REQUEST;
  private final AtomicInteger underWay = new AtomicInteger();

  /** Whether the request with these attributes has come to the clients' port. */
  static boolean hasSeen(Map<String, Object> attributes) {
    return attributes.containsKey(HOLDERS);
  }

  /** Behind {@link CrossOrigin}, so that a script can read the refusal. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE + 1;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    if (Proxy.isOnManagementPort(exchange)) {
      return chain.filter(exchange);
    }
    exchange.getAttributes().put(HOLDERS, new AtomicInteger());
    if (underWay.get() >= limit) {
      refusals.warn(
          () -> "Refused a request, as " + limit + " are under way. A larger -Xmx holds more.");
      exchange.getResponse().getHeaders().set(HttpHeaders.CONNECTION, "close");
      return Mono.error(
          new ResponseStatusException(
              HttpStatus.SERVICE_UNAVAILABLE,
              "The service is too busy. This try did nothing. Send it again in a moment."));
    }
    return counted(exchange, Mono.defer(() -> chain.filter(exchange)));
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
    return counted(exchange, chain.filter(exchange));
  }

  private Mono<Void> counted(ServerWebExchange exchange, Mono<Void> work) {
    AtomicInteger holders = exchange.getRequiredAttribute(HOLDERS);
    return work.doFirst(() -> underWay.addAndGet(holders.getAndIncrement() == 0 ? 1 : 0))
        .doFinally(signal -> underWay.addAndGet(holders.decrementAndGet() == 0 ? -1 : 0));
  }
}

package dev.semel.gateway;

import static org.springframework.cloud.gateway.support.ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR;

import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Iterator;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLHandshakeException;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.filter.RouteToRequestUrlFilter;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.Ordered;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Sends a request to the upstream whose turn it is, and to the next only if nothing was sent.
 * Spring's {@code Retry} filter cannot tell that, and keeps each body in the heap.
 */
final class Failover implements GlobalFilter, Ordered {
  private final Upstreams upstreams;

  Failover(Upstreams upstreams) {
    this.upstreams = upstreams;
  }

  /** Whether a call failed for want of a connection. */
  static boolean isUnreachable(Throwable failure) {
    return failure instanceof ConnectException
        || failure instanceof NoRouteToHostException
        || failure instanceof UnknownHostException
        || failure instanceof SSLHandshakeException;
  }

  @Override
  public int getOrder() {
    return RouteToRequestUrlFilter.ROUTE_TO_URL_FILTER_ORDER + 1;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
    // The routing filter asks for the body once it has a connection, and before it writes anything.
    var sent = new AtomicBoolean();
    var watched =
        new ServerHttpRequestDecorator(exchange.getRequest()) {
          @Override
          public Flux<DataBuffer> getBody() {
            sent.set(true);
            return super.getBody();
          }
        };
    return tryNext(
        upstreams.inTurn().iterator(), exchange.mutate().request(watched).build(), chain, sent);
  }

  private Mono<Void> tryNext(
      Iterator<URI> servers,
      ServerWebExchange exchange,
      GatewayFilterChain chain,
      AtomicBoolean sent) {
    URI server = servers.next();
    // The target is put back as the request goes out. See OriginalRequest.
    exchange.getAttributes().put(GATEWAY_REQUEST_URL_ATTR, server.resolve("/"));
    return chain
        .filter(exchange)
        .onErrorResume(
            failure -> !sent.get() && isUnreachable(failure) && servers.hasNext(),
            failure -> {
              upstreams.failed(server, failure);
              ServerWebExchangeUtils.removeAlreadyRouted(exchange);
              return tryNext(servers, exchange, chain, sent);
            });
  }
}

package dev.semel.gateway;

import static org.springframework.cloud.gateway.support.RouteMetadataUtils.RESPONSE_TIMEOUT_ATTR;
import static org.springframework.cloud.gateway.support.ServerWebExchangeUtils.GATEWAY_ROUTE_ATTR;

import java.util.function.Predicate;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cloud.gateway.filter.OrderedGatewayFilter;
import org.springframework.cloud.gateway.filter.factory.PreserveHostHeaderGatewayFilterFactory;
import org.springframework.cloud.gateway.handler.FilteringWebHandler;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.web.cors.reactive.CorsUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Flux;

/** Sends every request on the public port to an upstream. The starter does the guarding. */
@EnableAutoConfiguration
@Import({
  AccessLog.class,
  RequestLimit.class,
  Connections.class,
  CrossOrigin.class,
  ErrorPages.class,
  Failover.class,
  ForwardingHeaders.class,
  JwtCallers.class,
  Preflights.class,
  SignIn.class,
  UnguardedFailures.class,
  Upstreams.class
})
class Proxy {
  private final Options options;

  Proxy(Options options) {
    this.options = options;
  }

  @Bean
  RouteLocator upstreamRoutes() {
    Route uploads =
        route("uploads", Uploads::isOne)
            .metadata(RESPONSE_TIMEOUT_ATTR, -1)
            .filter(new OrderedGatewayFilter(new Uploads(options.get(GatewaySettings.TIMEOUT)), 1))
            .build();
    Route rest = route("upstream", exchange -> true).order(1).build();
    return () -> Flux.just(uploads, rest);
  }

  /** Spring would answer a browser's preflight itself, and CORS is the upstream's to decide. */
  @Bean
  @Order(0)
  WebFilter passPreflights(FilteringWebHandler gateway) {
    Route route = route("preflights", exchange -> true).build();
    return (exchange, chain) -> {
      if (!CorsUtils.isPreFlightRequest(exchange.getRequest()) || isOnManagementPort(exchange)) {
        return chain.filter(exchange);
      }
      exchange.getAttributes().put(GATEWAY_ROUTE_ATTR, route);
      return gateway.handle(exchange);
    };
  }

  private Route.AsyncBuilder route(String id, Predicate<ServerWebExchange> takes) {
    Route.AsyncBuilder route =
        Route.async()
            .id(id)
            .uri(options.get(GatewaySettings.UPSTREAM).get(0))
            .predicate(exchange -> !isOnManagementPort(exchange) && takes.test(exchange));
    return options.get(GatewaySettings.PRESERVE_HOST)
        ? route.filter(
            new OrderedGatewayFilter(new PreserveHostHeaderGatewayFilterFactory().apply(), 0))
        : route;
  }

  /** That port has a child context, which inherits the gateway's filters and routes. */
  static boolean isOnManagementPort(ServerWebExchange exchange) {
    ApplicationContext context = exchange.getApplicationContext();
    return context != null && context.getParent() != null;
  }
}

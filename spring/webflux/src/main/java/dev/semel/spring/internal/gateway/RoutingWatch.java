package dev.semel.spring.internal.gateway;

import static java.util.Objects.requireNonNull;
import static org.springframework.cloud.gateway.support.ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR;
import static org.springframework.cloud.gateway.support.ServerWebExchangeUtils.isAlreadyRouted;

import java.net.URI;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cloud.gateway.config.HttpClientProperties;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.NettyRoutingFilter;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Puts the {@link UpstreamCall} directly around the routing filter. No order would do that: every
 * filter that has no order shares the last place with it, and may replace the request or repeat it.
 */
final class RoutingWatch implements BeanPostProcessor {
  private final SingletonSupplier<HttpClientProperties> client;

  RoutingWatch(ObjectProvider<HttpClientProperties> client) {
    this.client = SingletonSupplier.of(client::getObject);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (!(bean instanceof NettyRoutingFilter routing)) {
      return bean;
    }
    MethodInterceptor around =
        call ->
            filter(
                routing,
                (ServerWebExchange) requireNonNull(call.getArguments()[0]),
                (GatewayFilterChain) requireNonNull(call.getArguments()[1]));
    var advisor = new NameMatchMethodPointcutAdvisor(around);
    advisor.setMappedName("filter");
    var proxy = new ProxyFactory(routing);
    proxy.setProxyTargetClass(true);
    proxy.addAdvisor(advisor);
    return proxy.getProxy();
  }

  private Mono<Void> filter(
      NettyRoutingFilter routing, ServerWebExchange exchange, GatewayFilterChain chain) {
    UpstreamCall call = UpstreamCall.of(exchange);
    if (call == null || isAlreadyRouted(exchange) || !isHttp(exchange)) {
      return routing.filter(exchange, chain);
    }
    GatewayFilterChain afterHeaders =
        gated ->
            Mono.defer(
                () -> {
                  BodyTimeout.start(exchange, client.obtain());
                  return chain.filter(exchange);
                });
    return call.tryOnce(exchange, gated -> routing.filter(gated, afterHeaders));
  }

  private static boolean isHttp(ServerWebExchange exchange) {
    String scheme = exchange.<URI>getRequiredAttribute(GATEWAY_REQUEST_URL_ATTR).getScheme();
    return "http".equalsIgnoreCase(scheme) || "https".equalsIgnoreCase(scheme);
  }
}

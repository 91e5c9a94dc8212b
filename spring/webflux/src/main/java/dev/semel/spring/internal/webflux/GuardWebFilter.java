package dev.semel.spring.internal.webflux;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Asks for its guard once all beans are there, since the guard looks at the other filters. As a
 * bean of an auto-configuration it comes after the application's own filters of the same order.
 */
final class GuardWebFilter implements WebFilter, Ordered, SmartInitializingSingleton {
  private final SingletonSupplier<ReactiveGuard> guard;
  private final int order;

  GuardWebFilter(ObjectProvider<ReactiveGuard> guard, int order) {
    this.guard = SingletonSupplier.of(guard::getObject);
    this.order = order;
  }

  @Override
  public void afterSingletonsInstantiated() {
    var unused = guard.obtain();
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    return guard.obtain().filter(exchange, chain);
  }

  @Override
  public int getOrder() {
    return order;
  }
}

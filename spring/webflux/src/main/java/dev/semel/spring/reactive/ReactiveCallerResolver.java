package dev.semel.spring.reactive;

import dev.semel.servlet.Caller;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Says who a request's caller is on WebFlux, in place of the principal and the {@code
 * scope-headers}. The {@code tenant-headers} still count, and routes with {@code scope=global} do
 * not ask.
 */
@FunctionalInterface
public interface ReactiveCallerResolver {
  /**
   * The caller, or {@link Caller#anonymous}. An error or an empty result fails the request before
   * it is run.
   */
  Mono<Caller> resolve(ServerWebExchange exchange);
}

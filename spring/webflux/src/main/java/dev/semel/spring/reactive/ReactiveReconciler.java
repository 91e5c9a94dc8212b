package dev.semel.spring.reactive;

import dev.semel.Attempt;
import dev.semel.servlet.Finding;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Finds out on WebFlux what a lost run did, by asking the application's database or its provider.
 * It is called when a retry would get {@code outcome-unknown}, on one node at a time for a key.
 */
@FunctionalInterface
public interface ReactiveReconciler {
  /**
   * Looks into the lost run. An empty result counts as {@link Finding#unknown}. So does an error,
   * which is logged.
   *
   * @param attempt gives the key, and the derived key that the lost run passed on
   * @param exchange the retry, whose body may be read without taking it from the handler
   */
  Mono<Finding> reconcile(Attempt attempt, ServerWebExchange exchange);
}

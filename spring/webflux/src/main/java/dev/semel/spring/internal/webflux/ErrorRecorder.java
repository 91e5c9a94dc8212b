package dev.semel.spring.internal.webflux;

import org.springframework.core.PriorityOrdered;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/** The first of the exception handlers. It has the others answer a run's error into its record. */
final class ErrorRecorder implements WebExceptionHandler, PriorityOrdered {
  @Override
  public Mono<Void> handle(ServerWebExchange exchange, Throwable failure) {
    ReactiveRun run = ReactiveRun.takeFailed(exchange);
    return run == null
        ? Mono.error(failure)
        : Client.outlivedBy(client -> run.render(exchange, failure, client));
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}

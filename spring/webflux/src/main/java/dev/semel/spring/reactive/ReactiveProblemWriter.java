package dev.semel.spring.reactive;

import dev.semel.internal.http.ProblemDetails;
import dev.semel.servlet.Problem;
import dev.semel.servlet.internal.PublicForms;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Gives refusals on WebFlux an application's own shape. A browser's navigation does not come here:
 * it is refused with a {@code ResponseStatusException}, so that the application's error page shows.
 */
@FunctionalInterface
public interface ReactiveProblemWriter {
  /** Writes the body. The status, {@code Retry-After} and {@code Location} are already set. */
  Mono<Void> write(Problem problem, ServerWebExchange exchange);

  /** The default: {@code application/problem+json}. */
  static ReactiveProblemWriter json() {
    return (problem, exchange) ->
        Mono.fromCallable(() -> PublicForms.detailsOf(problem).toJson())
            .flatMap(
                body -> {
                  ServerHttpResponse response = exchange.getResponse();
                  response.getHeaders().set(HttpHeaders.CONTENT_TYPE, ProblemDetails.MEDIA_TYPE);
                  response.getHeaders().setContentLength(body.length);
                  return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
                });
  }
}

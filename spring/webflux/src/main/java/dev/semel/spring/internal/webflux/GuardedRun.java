package dev.semel.spring.internal.webflux;

import dev.semel.Attempt;
import dev.semel.internal.http.ProblemDetails;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** A request's run, for filters behind the guard that know more of it than its response shows. */
public interface GuardedRun {
  /** Null unless the request has won its key. */
  static @Nullable GuardedRun of(ServerWebExchange exchange) {
    return exchange.getAttribute(GuardedRun.class.getName());
  }

  Attempt attempt();

  /** The work may still be going on elsewhere, so the run ends in doubt whatever it answers. */
  void cutOff();

  /**
   * Drops the response that has been written behind the guard, and answers with a problem. Fails if
   * a part of that response has reached the client, so that the connection is broken.
   */
  Mono<Void> refuse(ProblemDetails problem);
}

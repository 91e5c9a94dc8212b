package dev.semel.spring.internal.webflux;

import dev.semel.spring.internal.Stack;
import java.util.List;

/** Adds WebFlux. */
final class WebFluxStack implements Stack {
  @Override
  public List<Class<?>> configurations() {
    return List.of(WebFilterConfiguration.class, ReactiveEndpointConfiguration.class);
  }
}

package dev.semel.spring.internal.webmvc;

import dev.semel.spring.internal.Stack;
import java.util.List;

/** Adds the servlet filter and Spring MVC. */
final class MvcStack implements Stack {
  @Override
  public List<Class<?>> configurations() {
    return List.of(FilterConfiguration.class, MvcEndpointConfiguration.class);
  }
}

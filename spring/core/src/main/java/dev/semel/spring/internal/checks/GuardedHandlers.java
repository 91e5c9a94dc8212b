package dev.semel.spring.internal.checks;

import java.lang.reflect.Method;
import java.util.List;

/**
 * The handlers that {@code @Idempotent} guards. Only an application on Spring MVC or WebFlux has
 * this bean.
 */
public interface GuardedHandlers {
  record Handler(Class<?> type, Method method) {}

  List<Handler> all();
}

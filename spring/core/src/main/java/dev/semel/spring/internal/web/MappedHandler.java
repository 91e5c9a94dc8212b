package dev.semel.spring.internal.web;

import java.util.List;
import java.util.Set;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.method.HandlerMethod;

/**
 * A controller method of either web stack, with what it is mapped to.
 *
 * @param methods empty if it takes all
 */
public record MappedHandler(
    HandlerMethod handler, Set<String> patterns, Set<RequestMethod> methods) {
  private static final List<String> WRITES = List.of("POST", "PUT", "PATCH", "DELETE");

  List<String> writes() {
    return WRITES.stream()
        .filter(method -> methods.isEmpty() || methods.contains(RequestMethod.valueOf(method)))
        .toList();
  }
}

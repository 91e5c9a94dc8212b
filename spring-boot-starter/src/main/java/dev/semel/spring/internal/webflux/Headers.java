package dev.semel.spring.internal.webflux;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.http.StoredResponse;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.http.HttpHeaders;
import org.springframework.util.ClassUtils;
import org.springframework.util.LinkedCaseInsensitiveMap;
import org.springframework.util.ReflectionUtils;

/** Reads and changes {@link HttpHeaders} by calls that Spring 6 and 7 have in common. */
final class Headers {
  /** Its parameter is an Object in Spring 6, and a String in Spring 7. */
  private static final Method LINES =
      ClassUtils.getMethod(HttpHeaders.class, "getOrEmpty", (Class<?>[]) null);

  private Headers() {}

  /** A copy, whose names match in any letter case. */
  static Map<String, List<String>> copyOf(HttpHeaders headers) {
    if (headers.isEmpty()) {
      return Map.of();
    }
    Map<String, List<String>> copy = new LinkedCaseInsensitiveMap<>(Locale.ROOT);
    headers.forEach((name, values) -> copy.putIfAbsent(name, List.copyOf(values)));
    return copy;
  }

  /** One value for each line of a header. */
  @SuppressWarnings("unchecked")
  static List<String> lines(HttpHeaders headers, String name) {
    return headers.getFirst(name) == null
        ? List.of()
        : (List<String>) requireNonNull(ReflectionUtils.invokeMethod(LINES, headers, name));
  }

  /** The calls that turn one set of headers into the other. */
  static List<StoredResponse.Header> changes(
      Map<String, List<String>> before, Map<String, List<String>> after) {
    List<StoredResponse.Header> calls = new ArrayList<>();
    after.forEach(
        (name, values) -> {
          List<String> old = before.getOrDefault(name, List.of());
          // Vary is a list to which each layer adds, so a replay must not replace an outer one's.
          boolean added =
              old.isEmpty()
                  ? name.equalsIgnoreCase(HttpHeaders.VARY)
                  : values.size() >= old.size() && values.subList(0, old.size()).equals(old);
          for (int i = added ? old.size() : 0; i < values.size(); i++) {
            calls.add(new StoredResponse.Header(name, values.get(i), !added && i == 0));
          }
        });
    for (String name : before.keySet()) {
      if (after.getOrDefault(name, List.of()).isEmpty()) {
        calls.add(new StoredResponse.Header(name, null, true));
      }
    }
    return calls;
  }

  static void apply(List<StoredResponse.Header> calls, HttpHeaders headers) {
    for (StoredResponse.Header call : calls) {
      if (call.value() == null) {
        if (call.replaces()) {
          headers.headerSet().stream()
              .map(Map.Entry::getKey)
              .filter(call.name()::equalsIgnoreCase)
              .toList()
              .forEach(name -> headers.put(name, new ArrayList<>()));
        }
      } else if (call.replaces()) {
        headers.set(call.name(), call.value());
      } else {
        headers.add(call.name(), call.value());
      }
    }
  }
}

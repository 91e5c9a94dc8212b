package dev.semel.spring.internal.webflux;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.http.StoredResponse;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.springframework.http.HttpHeaders;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Reads and changes {@link HttpHeaders} by calls that Spring 6 and 7 have in common. */
final class Headers {
  /** Its parameter is an Object in Spring 6, and a String in Spring 7. */
  private static final Method LINES =
      ClassUtils.getMethod(HttpHeaders.class, "getOrEmpty", (Class<?>[]) null);

  private Headers() {}

  /** The lines of one header. */
  record Field(String name, List<String> values) {}

  /**
   * A copy with one field for each name. A list is quicker to make than a map that ignores case.
   */
  static List<Field> copyOf(HttpHeaders headers) {
    if (headers.isEmpty()) {
      return List.of();
    }
    List<Field> copy = new ArrayList<>();
    headers.forEach(
        (name, values) -> {
          // Netty gives a name once for each of its lines.
          if (values.size() < 2 || valuesOf(copy, name).isEmpty()) {
            copy.add(new Field(name, List.copyOf(values)));
          }
        });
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
  static List<StoredResponse.Header> changes(List<Field> before, List<Field> after) {
    List<StoredResponse.Header> calls = new ArrayList<>();
    for (Field field : after) {
      List<String> values = field.values();
      List<String> old = valuesOf(before, field.name());
      // Vary is a list to which each layer adds, so a replay must not replace an outer one's.
      boolean added =
          old.isEmpty()
              ? field.name().equalsIgnoreCase(HttpHeaders.VARY)
              : values.size() >= old.size() && values.subList(0, old.size()).equals(old);
      for (int i = added ? old.size() : 0; i < values.size(); i++) {
        calls.add(new StoredResponse.Header(field.name(), values.get(i), !added && i == 0));
      }
    }
    for (Field field : before) {
      if (valuesOf(after, field.name()).isEmpty()) {
        calls.add(new StoredResponse.Header(field.name(), null, true));
      }
    }
    return calls;
  }

  static void apply(List<StoredResponse.Header> calls, HttpHeaders headers) {
    for (StoredResponse.Header call : calls) {
      if (call.value() == null) {
        if (call.replaces() && headers.getFirst(call.name()) != null) {
          headers.put(call.name(), new ArrayList<>());
        }
      } else if (call.replaces()) {
        headers.set(call.name(), call.value());
      } else {
        headers.add(call.name(), call.value());
      }
    }
  }

  private static List<String> valuesOf(List<Field> fields, String name) {
    for (Field field : fields) {
      if (field.name().equalsIgnoreCase(name)) {
        return field.values();
      }
    }
    return List.of();
  }
}

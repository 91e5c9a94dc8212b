package dev.semel.servlet.internal;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.List;

/** Reads a header that may have several lines. */
final class RequestHeaders {
  private RequestHeaders() {}

  /** Asks for one value first, since wrappers that add a header often override only that. */
  static List<String> values(HttpServletRequest request, String name) {
    String first = request.getHeader(name);
    if (first == null) {
      return List.of();
    }
    List<String> all = Collections.list(request.getHeaders(name));
    return all.contains(first) ? all : List.of(first);
  }

  static String joined(HttpServletRequest request, String name) {
    return String.join(",", values(request, name));
  }
}

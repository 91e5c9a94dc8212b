package dev.semel.servlet.internal;

import dev.semel.CommitException;
import dev.semel.internal.http.Problems;
import dev.semel.servlet.Problem;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes back the response of a transaction that was rolled back. None of it has been sent, but its
 * status and headers are already on the container's response, among those of outer filters.
 */
final class Retraction {
  private final Map<String, List<String>> outerHeaders = new LinkedHashMap<>();
  private final List<Cookie> cookies = new ArrayList<>();
  private final HttpServletRequest request;
  private final HttpServletResponse response;
  private final Hooks hooks;

  /** Must be made before the handler runs. */
  Retraction(HttpServletRequest request, HttpServletResponse response, Hooks hooks) {
    this.request = request;
    this.response = response;
    this.hooks = hooks;
    response
        .getHeaderNames()
        .forEach(name -> outerHeaders.put(name, List.copyOf(response.getHeaders(name))));
  }

  /** The response for the handler. It keeps cookies back, since those outlive Undertow's reset. */
  HttpServletResponse revocable() {
    return new HttpServletResponseWrapper(response) {
      @Override
      public void addCookie(Cookie cookie) {
        cookies.add((Cookie) cookie.clone());
      }

      @Override
      public void reset() {
        super.reset();
        cookies.clear();
      }
    };
  }

  /** The handler's response stands. */
  void waive() {
    cookies.forEach(response::addCookie);
  }

  /** Leaves the response as it was before the handler ran. */
  void wipe() {
    response.reset();
    outerHeaders.forEach(
        (name, values) -> {
          for (int i = 0; i < values.size(); i++) {
            if (i == 0) {
              response.setHeader(name, values.get(i));
            } else {
              response.addHeader(name, values.get(i));
            }
          }
        });
  }

  void answer(CommitException failure) throws IOException {
    Problem known = hooks.framework.explain(failure, request);
    wipe();
    hooks.framework.applyCors(request, response);
    ProblemSender.send(
        known != null ? known : ProblemSender.problemOf(Problems.notCommitted(failure)),
        hooks.problemWriter(),
        request,
        response);
  }
}

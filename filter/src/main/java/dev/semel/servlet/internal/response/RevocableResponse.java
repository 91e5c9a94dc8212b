package dev.semel.servlet.internal.response;

import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Takes back the response of a transaction that was rolled back. None of it has been sent, but its
 * status and headers are already on the container's response, among those of outer filters.
 */
public final class RevocableResponse {
  private final Map<String, List<String>> outerHeaders = new LinkedHashMap<>();
  private final List<Cookie> cookies = new ArrayList<>();
  private final HttpServletResponse response;

  /** Must be made before the handler runs. */
  public RevocableResponse(HttpServletResponse response) {
    this(response, name -> true);
  }

  /** May be made later, to keep only the headers of some names. */
  public RevocableResponse(HttpServletResponse response, Predicate<String> kept) {
    this.response = response;
    response.getHeaderNames().stream()
        .filter(kept)
        .forEach(name -> outerHeaders.put(name, List.copyOf(response.getHeaders(name))));
  }

  /** The response for the handler. It keeps cookies back, since those outlive Undertow's reset. */
  public HttpServletResponse forHandler() {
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
  public void confirm() {
    cookies.forEach(response::addCookie);
  }

  /** Leaves the response as it was before the handler ran. */
  public void revoke() {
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
}

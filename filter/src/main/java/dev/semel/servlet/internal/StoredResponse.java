package dev.semel.servlet.internal;

import dev.semel.servlet.Reply;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A response as the calls that make it again. A container then treats a replay as it treated the
 * first response, and outer filters add what is theirs afresh.
 *
 * @param lengthDeclared whether the handler set {@code Content-Length} itself
 */
record StoredResponse(
    int status,
    @Nullable String contentType,
    @Nullable String locale,
    List<Header> headers,
    byte[] body,
    boolean lengthDeclared,
    List<Header> trailers,
    Ending ending) {

  /** A call to {@code setHeader} if it replaces, and else to {@code addHeader}. */
  record Header(String name, @Nullable String value, boolean replaces) {}

  static StoredResponse of(Reply reply) {
    List<Header> headers =
        reply.headers().stream()
            .map(header -> new Header(header.getKey(), header.getValue(), false))
            .toList();
    return new StoredResponse(
        reply.status(),
        reply.contentType().orElse(null),
        null,
        headers,
        reply.body(),
        false,
        List.of(),
        Ending.PLAIN);
  }

  /** A call to {@code sendError}. */
  static StoredResponse error(int status) {
    return new StoredResponse(
        status,
        null,
        null,
        List.of(),
        new byte[0],
        false,
        List.of(),
        new Ending(Ending.Kind.ERROR, null));
  }

  /**
   * This response for a request whose own CORS headers are already on {@code response}. Those that
   * the first request was given belong to its origin.
   */
  StoredResponse forOriginOf(HttpServletResponse response) {
    boolean allowed = response.getHeader("Access-Control-Allow-Origin") != null;
    List<Header> kept =
        headers.stream()
            .filter(
                header -> {
                  String name = header.name().toLowerCase(Locale.ROOT);
                  boolean isCors = name.startsWith("access-control-");
                  boolean ofFirstOrigin =
                      isCors && (!allowed || name.matches(".*-allow-(origin|credentials)"));
                  boolean repeated =
                      (isCors || name.equals("vary"))
                          && !header.replaces()
                          && response.getHeaders(name).contains(header.value());
                  return !ofFirstOrigin && !repeated;
                })
            .toList();
    return new StoredResponse(
        status, contentType, locale, kept, body, lengthDeclared, trailers, ending);
  }

  /** What is left when the response cannot be kept: its status and its location. */
  StoredResponse summary() {
    String location = ending.isRedirect() ? ending.text() : header("Location");
    List<Header> kept =
        location == null ? List.of() : List.of(new Header("Location", location, true));
    return new StoredResponse(
        status, null, null, kept, new byte[0], false, List.of(), Ending.PLAIN);
  }

  @Nullable String header(String name) {
    for (Header header : headers) {
      if (header.name().equalsIgnoreCase(name) && header.value() != null) {
        return header.value();
      }
    }
    return null;
  }

  void replayHeaders(HttpServletResponse response) {
    for (Header header : headers) {
      if (header.replaces()) {
        response.setHeader(header.name(), header.value());
      } else {
        response.addHeader(header.name(), header.value());
      }
    }
  }

  void replay(HttpServletResponse response) throws IOException {
    response.setStatus(status);
    if (locale != null) {
      response.setLocale(Locale.forLanguageTag(locale));
      response.setCharacterEncoding(null);
    }
    if (contentType != null) {
      response.setContentType(contentType);
    }
    replayHeaders(response);
    response.setHeader("Idempotent-Replayed", "true");
    if (!trailers.isEmpty()) {
      replayTrailers(response);
    }
    if (lengthDeclared) {
      response.setContentLength(body.length);
    }
    if (body.length > 0) {
      response.getOutputStream().write(body);
    }
    ending.apply(response, status);
  }

  private void replayTrailers(HttpServletResponse response) {
    Map<String, String> fields = new LinkedHashMap<>();
    trailers.forEach(trailer -> fields.put(trailer.name(), trailer.value()));
    try {
      response.setTrailerFields(() -> fields);
    } catch (IllegalStateException noTrailersInThisProtocol) {
      fields.forEach(response::addHeader);
    }
  }
}

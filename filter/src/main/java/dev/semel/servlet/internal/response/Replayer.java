package dev.semel.servlet.internal.response;

import dev.semel.internal.http.DuplicateAnswer;
import dev.semel.internal.http.Ending;
import dev.semel.internal.http.StoredResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Makes the calls that a stored response consists of. */
public final class Replayer {
  private Replayer() {}

  public static void replay(StoredResponse stored, HttpServletResponse response)
      throws IOException {
    response.setStatus(stored.status());
    if (stored.locale() != null) {
      response.setLocale(Locale.forLanguageTag(stored.locale()));
      response.setCharacterEncoding(null);
    }
    if (stored.contentType() != null) {
      response.setContentType(stored.contentType());
    }
    setHeaders(stored.headers(), response);
    response.setHeader(DuplicateAnswer.REPLAY_HEADER, "true");
    if (!stored.trailers().isEmpty()) {
      setTrailers(stored.trailers(), response);
    }
    if (stored.lengthDeclared()) {
      response.setContentLength(stored.body().length);
    }
    if (stored.body().length > 0) {
      response.getOutputStream().write(stored.body());
    }
    end(stored.ending(), stored.status(), response);
  }

  public static void setHeaders(List<StoredResponse.Header> headers, HttpServletResponse response) {
    for (StoredResponse.Header header : headers) {
      if (header.replaces()) {
        response.setHeader(header.name(), header.value());
      } else {
        response.addHeader(header.name(), header.value());
      }
    }
  }

  /** Calls {@code sendError} or {@code sendRedirect}, if the handler did. */
  public static void end(Ending ending, int status, HttpServletResponse response)
      throws IOException {
    if (ending.kind() == Ending.Kind.ERROR && ending.text() == null) {
      response.sendError(status);
    } else if (ending.kind() == Ending.Kind.ERROR) {
      response.sendError(status, ending.text());
    } else if (ending.kind() == Ending.Kind.REDIRECT && status == HttpServletResponse.SC_FOUND) {
      response.sendRedirect(ending.text());
    } else if (ending.isRedirect()) {
      redirectAsInServlet61(ending, status, response);
    }
  }

  private static void setTrailers(
      List<StoredResponse.Header> trailers, HttpServletResponse response) {
    Map<String, String> fields = new LinkedHashMap<>();
    trailers.forEach(trailer -> fields.put(trailer.name(), trailer.value()));
    try {
      response.setTrailerFields(() -> fields);
    } catch (IllegalStateException noTrailersInThisProtocol) {
      fields.forEach(response::addHeader);
    }
  }

  private static void redirectAsInServlet61(Ending ending, int status, HttpServletResponse response)
      throws IOException {
    try {
      HttpServletResponse.class
          .getMethod("sendRedirect", String.class, int.class, boolean.class)
          .invoke(response, ending.text(), status, ending.kind() == Ending.Kind.REDIRECT);
    } catch (InvocationTargetException e) {
      throw new IOException("The redirect failed", e.getCause());
    } catch (ReflectiveOperationException recordedOnNewerContainer) {
      response.setHeader("Location", ending.text());
    }
  }
}

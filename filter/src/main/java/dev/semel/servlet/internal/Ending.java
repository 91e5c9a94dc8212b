package dev.semel.servlet.internal;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import org.jspecify.annotations.Nullable;

/**
 * The call that ended a response, which is put off until the response is recorded.
 *
 * @param text the error's message, or the redirect's location
 */
record Ending(Kind kind, @Nullable String text) {
  static final Ending PLAIN = new Ending(Kind.PLAIN, null);

  /** The order is part of the stored format. */
  enum Kind {
    PLAIN,
    ERROR,
    REDIRECT,
    REDIRECT_WITH_BODY
  }

  boolean isRedirect() {
    return kind == Kind.REDIRECT || kind == Kind.REDIRECT_WITH_BODY;
  }

  void apply(HttpServletResponse response, int status) throws IOException {
    if (kind == Kind.ERROR && text == null) {
      response.sendError(status);
    } else if (kind == Kind.ERROR) {
      response.sendError(status, text);
    } else if (kind == Kind.REDIRECT && status == HttpServletResponse.SC_FOUND) {
      response.sendRedirect(text);
    } else if (isRedirect()) {
      redirectAsInServlet61(response, status);
    }
  }

  private void redirectAsInServlet61(HttpServletResponse response, int status) throws IOException {
    try {
      HttpServletResponse.class
          .getMethod("sendRedirect", String.class, int.class, boolean.class)
          .invoke(response, text, status, kind == Kind.REDIRECT);
    } catch (InvocationTargetException e) {
      throw new IOException("The redirect failed", e.getCause());
    } catch (ReflectiveOperationException recordedOnNewerContainer) {
      response.setHeader("Location", text);
    }
  }
}

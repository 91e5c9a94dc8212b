package dev.semel.demo;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;

/** Serves the page and its files from the jar. */
final class PageServlet extends HttpServlet {
  private static final Map<String, String> TYPES =
      Map.of("html", "text/html", "css", "text/css", "js", "text/javascript");

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String path = request.getServletPath().equals("/") ? "/index.html" : request.getServletPath();
    try (InputStream file =
        path.matches("/\\w+\\.(html|css|js)")
            ? PageServlet.class.getResourceAsStream("/web" + path)
            : null) {
      if (file == null) {
        Responses.problem(response, 404, "not-found", "Not found", "The page is at /.");
        return;
      }
      response.setContentType(TYPES.get(path.substring(path.indexOf('.') + 1)) + ";charset=UTF-8");
      response.setHeader("Content-Security-Policy", "default-src 'self'; img-src data:");
      file.transferTo(response.getOutputStream());
    }
  }
}

package dev.semel.servlet;

import dev.semel.servlet.internal.ProblemSender;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * Gives refusals an application's own shape. A browser's navigation does not come here: it is
 * refused through {@code sendError}, so that the application's error page shows.
 */
@FunctionalInterface
public interface ProblemWriter {
  /** Writes the body. The status, {@code Retry-After} and {@code Location} are already set. */
  void write(Problem problem, HttpServletRequest request, HttpServletResponse response)
      throws IOException;

  /** The default: {@code application/problem+json}. */
  static ProblemWriter json() {
    return (problem, request, response) -> ProblemSender.writeJson(problem, response);
  }
}

package dev.semel.servlet.internal;

import dev.semel.internal.http.ProblemDetails;
import dev.semel.servlet.Problem;
import dev.semel.servlet.ProblemWriter;
import dev.semel.servlet.internal.request.ServletRequestView;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;

/**
 * Sends a refusal through the application's {@link ProblemWriter}, or to a browser as its error
 * page.
 */
public final class ProblemSender {
  private ProblemSender() {}

  /**
   * Sends the refusal of a lock or a version check. If the handler had begun, its key stays taken,
   * and the client is not invited to try again.
   */
  public static void refuse(
      Problem problem,
      Map<String, String> headers,
      ProblemWriter writer,
      HttpServletRequest request,
      HttpServletResponse response)
      throws IOException {
    HandlerReport report = HandlerReport.of(request).orElse(null);
    boolean stored = report != null && report.refusedWith(problem.status());
    headers.forEach(
        (name, value) -> {
          if (!stored || !name.equalsIgnoreCase("Retry-After")) {
            response.setHeader(name, value);
          }
        });
    if (report != null && stored) {
      write(Conflicts.stored(problem, report.hasChosenKey()), writer, request, response);
    } else {
      send(problem, writer, request, response);
    }
  }

  public static void send(
      Problem problem,
      ProblemWriter writer,
      HttpServletRequest request,
      HttpServletResponse response)
      throws IOException {
    PublicForms.detailsOf(problem)
        .retryAfter()
        .ifPresent(seconds -> response.setHeader("Retry-After", seconds));
    write(problem, writer, request, response);
  }

  private static void write(
      Problem problem,
      ProblemWriter writer,
      HttpServletRequest request,
      HttpServletResponse response)
      throws IOException {
    if (new ServletRequestView(request).isNavigation()) {
      response.sendError(problem.status(), problem.detail());
    } else {
      response.setStatus(problem.status());
      writer.write(problem, request, response);
    }
  }

  public static void writeJson(Problem problem, HttpServletResponse response) throws IOException {
    byte[] body = PublicForms.detailsOf(problem).toJson();
    response.setContentType(ProblemDetails.MEDIA_TYPE);
    response.setContentLength(body.length);
    response.getOutputStream().write(body);
  }
}

package dev.semel.servlet.internal;

import dev.semel.internal.http.ProblemDetails;
import dev.semel.servlet.Problem;
import dev.semel.servlet.ProblemWriter;
import dev.semel.servlet.internal.request.ServletRequestView;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * Sends a refusal through the application's {@link ProblemWriter}, or to a browser as its error
 * page.
 */
public final class ProblemSender {
  private ProblemSender() {}

  public static void send(
      Problem refusal,
      ProblemWriter writer,
      HttpServletRequest request,
      HttpServletResponse response)
      throws IOException {
    Problem problem =
        HandlerReport.of(request).map(report -> report.refusing(refusal)).orElse(refusal);
    PublicForms.detailsOf(problem)
        .retryAfter()
        .ifPresent(seconds -> response.setHeader("Retry-After", seconds));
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

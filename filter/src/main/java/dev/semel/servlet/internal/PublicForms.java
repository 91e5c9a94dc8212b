package dev.semel.servlet.internal;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.http.ProblemDetails;
import dev.semel.internal.http.ResponseCodec;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.run.Inquiry;
import dev.semel.servlet.Finding;
import dev.semel.servlet.Problem;
import dev.semel.servlet.Reply;

/**
 * Converts between the types that hooks see and the core's own. WebFlux uses it too, so it must
 * load without the servlet API.
 */
public final class PublicForms {
  private PublicForms() {}

  public static Problem problemOf(ProblemDetails details) {
    return Problem.of(
        details.status(), details.code(), details.title(), details.detail(), details.extensions());
  }

  public static ProblemDetails detailsOf(Problem problem) {
    return new ProblemDetails(
        problem.status(), problem.code(), problem.title(), problem.detail(), problem.extensions());
  }

  public static Inquiry.Answer answerOf(Finding finding) {
    return finding
        .reply()
        .<Inquiry.Answer>map(
            reply -> new Inquiry.Done(ResponseCodec.result(storedFormOf(reply), true)))
        .orElse(finding.equals(Finding.notDone()) ? Inquiry.Open.NOT_DONE : Inquiry.Open.UNKNOWN);
  }

  static StoredResponse storedFormOf(Reply reply) {
    return StoredResponse.plain(
        reply.status(), reply.headers(), reply.contentType().orElse(null), reply.body());
  }

  static Reply replyOf(StoredResponse stored) {
    Reply reply = Reply.of(stored.status());
    for (StoredResponse.Header header : stored.headers()) {
      reply = reply.withHeader(header.name(), requireNonNull(header.value()));
    }
    return stored.contentType() == null
        ? reply
        : reply.withBody(stored.contentType(), stored.body());
  }
}

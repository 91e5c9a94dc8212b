package dev.semel.servlet.internal;

import dev.semel.internal.http.ProblemDetails;
import dev.semel.internal.http.StoredResponse;
import dev.semel.servlet.internal.response.ResponseExit;
import dev.semel.servlet.internal.response.RevocableResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers with a problem in place of a resumable run's own response. */
record ProblemInstead(ProblemDetails problem, KeyedRequest keyed)
    implements ResponseExit.Replacement {
  private static final Logger log = LoggerFactory.getLogger(ProblemInstead.class);

  @Override
  public boolean isPossible() {
    if (keyed.response().isCommitted()) {
      log.warn(
          "A response on {} had begun to reach its client, which therefore does not learn that its"
              + " run is unfinished: reference {}",
          keyed.route().name(),
          keyed.call().id().reference());
    }
    return !keyed.response().isCommitted();
  }

  /** Headers that outer filters and CORS have set stay, and those about the dropped response go. */
  @Override
  public void write() {
    HttpServletResponse response = keyed.response();
    var before = new RevocableResponse(response, StoredResponse::outlivesReplacement);
    before.revoke();
    try {
      ProblemSender.send(
          PublicForms.problemOf(problem), keyed.hooks().problemWriter(), keyed.request(), response);
    } catch (IOException hangUp) {
      log.debug("The client has gone", hangUp);
    }
  }
}

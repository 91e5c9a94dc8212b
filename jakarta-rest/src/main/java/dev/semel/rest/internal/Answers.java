package dev.semel.rest.internal;

import dev.semel.internal.http.DuplicateAnswer;
import dev.semel.internal.http.ProblemDetails;
import dev.semel.internal.http.StoredResponse;
import dev.semel.rest.RestProblemWriter;
import dev.semel.servlet.Reply;
import dev.semel.servlet.internal.PublicForms;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a replay or a refusal into the response to send. */
record Answers(ContainerRequestContext request, @Nullable RestProblemWriter writer) {
  StoredResponse of(DuplicateAnswer answer) {
    if (answer instanceof DuplicateAnswer.Refused refused) {
      return with(of(refused.problem()), refused.headers());
    }
    return with(
        ((DuplicateAnswer.Replayed) answer).response(),
        List.of(new StoredResponse.Header(DuplicateAnswer.REPLAY_HEADER, "true", true)));
  }

  StoredResponse of(ProblemDetails problem) {
    return with(
        write(problem),
        problem
            .retryAfter()
            .map(seconds -> new StoredResponse.Header("Retry-After", seconds, true))
            .stream()
            .toList());
  }

  private StoredResponse write(ProblemDetails problem) {
    if (writer != null) {
      Reply reply = writer.write(PublicForms.problemOf(problem), request);
      return StoredResponse.plain(
          reply.status(), reply.headers(), reply.contentType().orElse(null), reply.body());
    }
    try {
      return StoredResponse.plain(
          problem.status(), List.of(), ProblemDetails.MEDIA_TYPE, problem.toJson());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static StoredResponse with(StoredResponse response, List<StoredResponse.Header> more) {
    return new StoredResponse(
        response.status(),
        response.contentType(),
        response.locale(),
        Stream.concat(response.headers().stream(), more.stream()).toList(),
        response.body(),
        response.lengthDeclared(),
        response.trailers(),
        response.ending());
  }
}

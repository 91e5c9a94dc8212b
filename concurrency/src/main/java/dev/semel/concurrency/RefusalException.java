package dev.semel.concurrency;

import dev.semel.servlet.Problem;
import dev.semel.servlet.ProblemWriter;
import dev.semel.servlet.internal.ProblemSender;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A write was refused, and nothing of it was saved. It carries the answer for the client. */
public sealed class RefusalException extends RuntimeException permits ConflictException {
  private final transient Problem problem;
  private final transient Map<String, String> headers;

  RefusalException(Problem problem, Map<String, String> headers, @Nullable Throwable cause) {
    super(problem.code() + ": " + problem.detail(), cause);
    this.problem = problem;
    this.headers = headers;
  }

  /** A refusal with the problem's status and these headers. */
  public static RefusalException of(Problem problem, Map<String, String> headers) {
    return new RefusalException(problem, Map.copyOf(headers), null);
  }

  /** The status, the code and the words. */
  public Problem problem() {
    return problem;
  }

  /** The headers that go with it: {@code ETag} or {@code Retry-After}. */
  public Map<String, String> headers() {
    return headers;
  }

  /** Answers with {@code application/problem+json}, and has a transactional run rolled back. */
  public void send(HttpServletRequest request, HttpServletResponse response) throws IOException {
    send(request, response, ProblemWriter.json());
  }

  /** The same, in the application's own shape. */
  public void send(HttpServletRequest request, HttpServletResponse response, ProblemWriter writer)
      throws IOException {
    response.resetBuffer();
    ProblemSender.refuse(problem, headers, writer, request, response);
  }
}

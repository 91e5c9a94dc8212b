package dev.semel.spring.internal.webmvc;

import dev.semel.concurrency.RefusalException;
import dev.semel.internal.transaction.SqlStates;
import dev.semel.servlet.Problem;
import dev.semel.servlet.ProblemWriter;
import dev.semel.servlet.internal.Conflicts;
import dev.semel.servlet.internal.ProblemSender;
import dev.semel.spring.internal.ClassPath;
import dev.semel.spring.internal.OptimisticFailures;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Answers conflicts and refusals that the application's own handlers have left. It has no order, so
 * it is the last.
 */
record ConflictResolver(ProblemWriter writer) implements HandlerExceptionResolver {
  private static final boolean HAS_REFUSALS =
      ClassPath.has("dev.semel.concurrency.RefusalException");

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception failure) {
    Problem problem = problemOf(failure, request);
    if (problem == null || response.isCommitted()) {
      return null;
    }

    try {
      response.resetBuffer();
      ProblemSender.refuse(
          problem, HAS_REFUSALS ? Refused.headers(failure) : Map.of(), writer, request, response);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new ModelAndView();
  }

  static @Nullable Problem problemOf(Throwable failure, HttpServletRequest request) {
    Problem refused = HAS_REFUSALS ? Refused.problem(failure) : null;
    if (refused == null
        ? !OptimisticFailures.isAmongCausesOf(failure)
        : !refused.code().equals(Conflicts.CONFLICT.code())) {
      return refused;
    }
    return request.getHeader("If-Match") != null ? Conflicts.STALE : Conflicts.CONFLICT;
  }

  /** Apart, so that it is loaded only if the concurrency module is there. */
  private static final class Refused {
    static @Nullable Problem problem(Throwable failure) {
      return in(failure).map(RefusalException::problem).orElse(null);
    }

    static Map<String, String> headers(Throwable failure) {
      return in(failure).map(RefusalException::headers).orElse(Map.of());
    }

    private static Optional<RefusalException> in(Throwable failure) {
      return SqlStates.causes(failure)
          .filter(RefusalException.class::isInstance)
          .map(RefusalException.class::cast)
          .findFirst();
    }

    private Refused() {}
  }
}

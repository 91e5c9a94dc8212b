package dev.semel.servlet.internal;

import dev.semel.internal.http.Route;
import dev.semel.servlet.Problem;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a web framework behind the filter knows of a request, and the filter does not. */
public interface Framework {
  Framework NONE = new Framework() {};

  /** What the framework has made of a request's origin. */
  enum Cors {
    NOT_CONFIGURED,
    /** The response has the headers that this origin gets, if any. */
    APPLIED,
    /** The origin is not allowed, and the response already says so. */
    REJECTED
  }

  /** The routes that handlers declare for themselves. */
  default Collection<Route> declaredRoutes() {
    return List.of();
  }

  /** The route that the request's handler declares for itself, which beats any configured one. */
  default @Nullable Route declaredRoute(HttpServletRequest request) {
    return null;
  }

  /** Whether it is sure to ask the container for the parts of this multipart request. */
  default boolean readsParts(HttpServletRequest request) {
    return false;
  }

  /** Whether it is sure to leave this multipart body unparsed. */
  default boolean leavesUploadRaw(HttpServletRequest request) {
    return false;
  }

  /** Whether it will tell the request's {@link PendingTransaction} when to begin and end. */
  default boolean controlsTransactionBounds(HttpServletRequest request) {
    return false;
  }

  /**
   * Whether the application's own filters or interceptors may run between this filter and that
   * beginning. A duplicate must not reach them, so it is then looked for first.
   */
  default boolean runsCodeBeforeTransaction() {
    return true;
  }

  /** Throws if the caller may no longer use the handler. The body can be read again. */
  default void authorizeReplay(HttpServletRequest request) {}

  /** Adds to a replay or a refusal the CORS headers that the handler's response would get. */
  default Cors applyCors(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    return Cors.NOT_CONFIGURED;
  }

  /** Whether a security filter in front will answer this exception with 401 or 403. */
  default boolean isDenial(Throwable failure) {
    return false;
  }

  /** Whether it swallows this exception, since that looks like a client's hang-up. */
  default boolean takesForHangUp(Throwable failure) {
    return false;
  }

  /** A more telling answer to a commit that failed, if the framework knows the exception. */
  default @Nullable Problem explain(Throwable commitFailure, HttpServletRequest request) {
    return null;
  }
}

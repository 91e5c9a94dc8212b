package dev.semel.servlet.internal;

import dev.semel.servlet.Problem;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/** What a web framework behind the filter knows of a request, and the filter does not. */
public interface Framework {
  Framework NONE = new Framework() {};

  /** The route that the request's handler declares for itself, which beats any configured one. */
  default @Nullable Route declaredRoute(HttpServletRequest request) {
    return null;
  }

  /** Throws if the caller may no longer use the handler. The body can be read again. */
  default void authorizeReplay(HttpServletRequest request) {}

  /**
   * Whether an outer filter will answer this exception with 401 or 403, the handler having done
   * nothing.
   */
  default boolean isDenial(Throwable failure) {
    return false;
  }

  /** Whether the response is one that the framework has made of the handler's exception. */
  default boolean handlerThrew(HttpServletRequest request) {
    return false;
  }

  /** A more telling answer to a commit that failed, if the framework knows the exception. */
  default @Nullable Problem explain(Throwable commitFailure, HttpServletRequest request) {
    return null;
  }
}

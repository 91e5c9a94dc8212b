package dev.semel.servlet.internal;

import dev.semel.servlet.Problem;
import java.util.Map;

/** The wording of a lost race, which the starter sends with or without the concurrency module. */
public final class Conflicts {
  public static final Problem CONFLICT =
      Problem.of(
          409,
          "conflict",
          "Another write came first",
          "The resource changed while this request was at work. Read it again, and send the change"
              + " as a new request.",
          Map.of());

  public static final Problem STALE =
      preconditionFailed(
          "The resource has changed since it was read. Read it again, and send the change with"
              + " the new ETag as a new request.");

  private Conflicts() {}

  public static Problem preconditionFailed(String detail) {
    return Problem.of(412, "precondition-failed", "If-Match does not match", detail, Map.of());
  }
}

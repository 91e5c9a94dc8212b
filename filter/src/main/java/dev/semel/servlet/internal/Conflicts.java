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
          "The resource changed while this request was at work, so its change was not saved. Other"
              + " steps of the request may have taken effect. Read the resource again.",
          Map.of());

  public static final Problem STALE =
      preconditionFailed(
          "The resource has changed since it was read, so this change was not saved. Read the"
              + " resource again for its current ETag.");

  private Conflicts() {}

  /** If-Match is part of a request, so one with another tag would get {@code key-reused}. */
  public static Problem preconditionFailed(String detail) {
    return Problem.of(
        412,
        "precondition-failed",
        "If-Match does not match",
        detail + " If this request had an idempotency key, send the corrected one with a new key.",
        Map.of());
  }
}

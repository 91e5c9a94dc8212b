package dev.semel.servlet.internal;

import dev.semel.servlet.Problem;
import java.util.Map;
import java.util.Set;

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

  public static Problem preconditionFailed(String detail) {
    return Problem.of(412, "precondition-failed", "If-Match does not match", detail, Map.of());
  }

  /** A refusal from inside a handler that had begun, as its retries will get it too. */
  static Problem stored(Problem problem, boolean underChosenKey) {
    if (Set.of(423, 428, 503).contains(problem.status())) {
      return Problem.of(
          problem.status(),
          problem.code(),
          problem.title(),
          "The request had begun when it was refused, so parts of it may have taken effect. This"
              + " answer is stored, and a retry does not run. Check what was done before you send a"
              + " new request.",
          problem.extensions());
    }
    // If-Match is part of a request, so one with another tag would get key-reused.
    return underChosenKey && problem.code().equals("precondition-failed")
        ? preconditionFailed(
            problem.detail()
                + " This answer is stored under the request's idempotency key, so a corrected"
                + " request needs a new key. Check first whether other parts of this one took"
                + " effect.")
        : problem;
  }
}

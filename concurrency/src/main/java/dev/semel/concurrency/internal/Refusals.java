package dev.semel.concurrency.internal;

import dev.semel.Decision;
import dev.semel.concurrency.RefusalException;
import dev.semel.servlet.Problem;
import dev.semel.servlet.internal.Conflicts;
import java.time.Duration;
import java.util.Map;

/** The wording of each refusal. */
public final class Refusals {
  private Refusals() {}

  public static RefusalException preconditionRequired() {
    return RefusalException.of(
        problem(
            428,
            "precondition-required",
            "If-Match is required",
            "Read the resource, and send its ETag in the If-Match header."),
        Map.of());
  }

  public static RefusalException preconditionInvalid() {
    return RefusalException.of(
        problem(
            400,
            "precondition-invalid",
            "If-Match is malformed",
            "Send the ETag as it came, with its double quotes, such as \"7\"; several between"
                + " commas; or * alone."),
        Map.of());
  }

  public static RefusalException preconditionFailed(String currentTag, boolean rewritten) {
    return RefusalException.of(
        rewritten
            ? Conflicts.preconditionFailed(
                "The tag is the current one, but made weak or given a suffix, as compressing"
                    + " proxies do. Send "
                    + currentTag
                    + ", or have the server accept rewritten tags.")
            : Conflicts.STALE,
        Map.of("ETag", currentTag));
  }

  public static RefusalException gone() {
    return RefusalException.of(
        problem(
            404,
            "gone",
            "The resource is gone",
            "It has been deleted, or never was. The change was not saved."),
        Map.of());
  }

  static RefusalException locked(Duration left) {
    return RefusalException.of(
        problem(
            423,
            "locked",
            "The resource is locked",
            "Somebody else is working on it. Try again after Retry-After seconds, or as its holder"
                + " send X-Lock-Token."),
        Map.of("Retry-After", Long.toString(Math.max(1, (left.toMillis() + 999) / 1000))));
  }

  static RefusalException lockExpired() {
    return RefusalException.of(
        problem(
            423,
            "lock-expired",
            "The lock has ended",
            "The token holds no lock, so others may have written since. Take a new lock, and read"
                + " the resource again."),
        Map.of());
  }

  /** Not a 423, which frees an idempotency key: the work has run, and may have charged a card. */
  static RefusalException lockLost() {
    return RefusalException.of(
        problem(
            409,
            "lock-lost",
            "The lock was lost",
            "The lock lapsed or could not be confirmed before the commit, so the transaction was"
                + " rolled back. Whatever else the request did, such as a payment, may stand."),
        Map.of());
  }

  static RefusalException storeUnavailable(Throwable cause) {
    RefusalException refusal =
        RefusalException.of(
            problem(
                503,
                Decision.STORE_UNAVAILABLE.code(),
                "Locks cannot be checked for now",
                "Try again after Retry-After seconds."),
            Map.of("Retry-After", "1"));
    refusal.addSuppressed(cause);
    return refusal;
  }

  private static Problem problem(int status, String code, String title, String detail) {
    return Problem.of(status, code, title, detail, Map.of());
  }
}

package dev.semel.internal.http;

import dev.semel.CommitException;
import dev.semel.Decision;
import dev.semel.internal.LogText;
import dev.semel.internal.run.Interruption;
import dev.semel.internal.run.Policy;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The wording of each refusal. */
public final class Problems {
  private Problems() {}

  static ProblemDetails keyMissing(String where) {
    return of(
        Decision.KEY_MISSING,
        400,
        "An idempotency key is required",
        "Send " + where + ", with the same value on every retry.",
        Map.of());
  }

  static ProblemDetails keyInvalid(String fault) {
    return of(
        Decision.KEY_INVALID,
        400,
        "The idempotency key is invalid",
        fault
            + " Nothing was done. Send one key of 1 to 255 visible ASCII characters, such as a"
            + " UUID.",
        Map.of());
  }

  static ProblemDetails keyFieldInvalid(String fault) {
    return of(
        Decision.KEY_INVALID,
        400,
        "The idempotency key is invalid",
        fault + " Nothing was done. Send one value of up to 255 characters in that field.",
        Map.of());
  }

  /** The limit comes with its unit. */
  static ProblemDetails tooLarge(String limit) {
    return of(
        Decision.REQUEST_TOO_LARGE,
        413,
        "The request is too large",
        "The body is over " + limit + ". Nothing was done. Send a smaller one; the key is unspent.",
        Map.of());
  }

  static ProblemDetails uploadRefused() {
    return of(
        Decision.REQUEST_TOO_LARGE,
        413,
        "The upload was refused",
        "The upload is over the server's limits, or malformed. Nothing was done. Send a corrected"
            + " one; the key is unspent.",
        Map.of());
  }

  static ProblemDetails unsureSender() {
    return of(
        Decision.DUPLICATE,
        422,
        "The request is a duplicate",
        "A request with this key and content has already been processed. This one differs in its"
            + " credentials, tenant, path or headers, so it was not processed, and cannot be given"
            + " that response. If it is a retry, do not send it again. If it is a new request, use"
            + " a new key.",
        Map.of());
  }

  static ProblemDetails keyFieldEncoded() {
    return of(
        Decision.KEY_INVALID,
        415,
        "The idempotency key cannot be read",
        "The key is in the body, which has a Content-Encoding. Nothing was done. Send the body"
            + " uncompressed.",
        Map.of());
  }

  static ProblemDetails cancelled() {
    return new ProblemDetails(
        422,
        "cancelled",
        "The request was cancelled",
        "An operator has cancelled this request, and its steps have been undone. Do not retry it. A"
            + " new request needs a new key.",
        Map.of());
  }

  static ProblemDetails noRoomForBody() {
    return of(
        Decision.STORE_UNAVAILABLE,
        503,
        "The request cannot be taken for now",
        "The server could not keep the body. This try did nothing. Send it again with the same key"
            + " after Retry-After seconds.",
        Map.of());
  }

  /** For a run that has begun, and cannot finish in this try. */
  static ProblemDetails interruption(Interruption why) {
    String goOn =
        " Do not send it under a new key. Send it again, unchanged, after Retry-After seconds.";
    Map<String, Object> reference = Map.of("reference", why.reference());
    return switch (why.decision()) {
      case IN_PROGRESS -> refusal(Decision.IN_PROGRESS, why.reference());
      case OUTCOME_UNKNOWN -> unknown(why.reference(), why.step());
      case STORE_UNAVAILABLE ->
          of(
              Decision.STORE_UNAVAILABLE,
              503,
              "The request cannot be finished for now",
              "Parts of this request may have taken effect, and are not repeated." + goOn,
              reference);
      default ->
          of(
              Decision.INTERRUPTED,
              503,
              "The request was interrupted",
              "This request failed partway, and may yet be finished." + goOn,
              reference);
    };
  }

  private static ProblemDetails unknown(String reference, @Nullable String step) {
    return of(
        Decision.OUTCOME_UNKNOWN,
        500,
        "The outcome of the request is unknown",
        (step == null ? "An earlier try" : "The step " + LogText.quoted(step))
            + " began and may have taken effect. Do not send it again under a new key. Check its"
            + " result, or give support the reference "
            + reference
            + ".",
        step == null
            ? Map.of("reference", reference)
            : new TreeMap<>(Map.of("reference", reference, "step", step)));
  }

  /** The status is 0 if the response was erased. */
  static ProblemDetails notStored(int originalStatus) {
    if (originalStatus == 0) {
      return of(
          Decision.RESPONSE_NOT_STORED,
          410,
          "The response was erased",
          "This request was processed, and its response has since been erased. Do not send it again"
              + " under a new key.",
          Map.of());
    }
    return of(
        Decision.RESPONSE_NOT_STORED,
        410,
        "The response was not stored",
        "This request was processed and answered with "
            + originalStatus
            + ", but the response could not be kept. Do not send it again under a new key; fetch"
            + " the result instead.",
        Map.of("originalStatus", originalStatus));
  }

  public static ProblemDetails notCommitted(CommitException failure) {
    if (failure.kind() == CommitException.Kind.UNSURE) {
      return of(
          Decision.STORE_UNAVAILABLE,
          503,
          "The commit was not confirmed",
          "This try may or may not have taken effect. Send it again with the same key after"
              + " Retry-After seconds, to learn which.",
          Map.of());
    }
    return new ProblemDetails(
        failure.kind() == CommitException.Kind.CONFLICT ? 503 : 500,
        Decision.ROLLED_BACK.code(),
        "The request was rolled back",
        "The request's database writes were undone, because "
            + failure.getMessage()
            + ". Calls that it made to other systems were not undone. The key is unspent, so"
            + " send any retry under the same key.",
        Map.of());
  }

  /** Where fields make the key, a client cannot choose a new one, so the refusal names them. */
  static ProblemDetails refusal(Decision decision, String reference, Route route, Key key) {
    if (route.keyFields.isEmpty()
        || (decision != Decision.DUPLICATE && decision != Decision.KEY_REUSED)) {
      return refusal(decision, reference);
    }
    String fields = String.join(" and ", route.keyFields);
    ProblemDetails usual = refusal(decision, reference);
    String detail =
        key.source() == Policy.KeySource.HASH
            ? "This request has already been processed, and was not processed again. If the repeat"
                + " is meant, send it with a value for "
                + fields
                + "."
            : decision == Decision.DUPLICATE
                ? "A request with the same "
                    + fields
                    + " has already been processed, so this one was not. Do not retry it."
                : "Another request with the same "
                    + fields
                    + " came first, so this one was not processed. Repeat the first request"
                    + " unchanged to get its response.";
    return of(decision, usual.status(), usual.title(), detail, Map.of());
  }

  private static ProblemDetails refusal(Decision decision, String reference) {
    return switch (decision) {
      case DUPLICATE ->
          of(
              decision,
              422,
              "The request is a duplicate",
              "This request has already been processed, and was not processed again. Do not retry"
                  + " it. If the repeat is meant, send it under a new idempotency key.",
              Map.of());
      case IN_PROGRESS ->
          of(
              decision,
              409,
              "The request is in progress",
              "This request is still being processed. Send it again, unchanged, after Retry-After"
                  + " seconds.",
              Map.of());
      case KEY_REUSED ->
          of(
              decision,
              422,
              "The idempotency key was used for another request",
              "This request was not processed. Repeat the first request unchanged to get its"
                  + " response, or use a new key for a new one.",
              Map.of());
      case STORE_UNAVAILABLE ->
          of(
              decision,
              503,
              "Duplicates cannot be checked for now",
              "This try did nothing. Send it again with the same key after Retry-After seconds.",
              Map.of());
      case OUTCOME_UNKNOWN -> unknown(reference, null);
      case RECORD_UNREADABLE ->
          of(
              decision,
              500,
              "The record of the request cannot be read",
              "This key has been used, but its record cannot be read. Do not send the request under"
                  + " a new key. Retry later, or give support the reference "
                  + reference
                  + ".",
              Map.of("reference", reference));
      default -> throw new IllegalArgumentException(decision + " has wording of its own");
    };
  }

  private static ProblemDetails of(
      Decision decision, int status, String title, String detail, Map<String, Object> extensions) {
    return new ProblemDetails(status, decision.code(), title, detail, extensions);
  }
}

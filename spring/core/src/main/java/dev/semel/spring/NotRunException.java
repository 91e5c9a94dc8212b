package dev.semel.spring;

import dev.semel.Outcome;

/** A {@link RunOnce} method did not run, and has no stored result to return. */
public final class NotRunException extends RuntimeException {
  private final transient Outcome<?> outcome;

  /** Makes the exception for an operation's name and its outcome. */
  public NotRunException(String operation, Outcome<?> outcome) {
    super("'" + operation + "' has no result, because " + reason(outcome));
    this.outcome = outcome;
  }

  private static String reason(Outcome<?> outcome) {
    if (outcome instanceof Outcome.Unknown<?> unknown) {
      return "nobody knows what an earlier run did: reference " + unknown.reference();
    } else if (outcome instanceof Outcome.InProgress) {
      return "another call is running under its key, or its run is yet to be resumed";
    } else if (outcome instanceof Outcome.KeyReused) {
      return "its key was used with another payload";
    }
    return outcome instanceof Outcome.StoreUnavailable
        ? "the store is unavailable"
        : "it is done already, and its result was not kept";
  }

  /** Why it did not run, which says what to do with the message. Never {@link Outcome.Done}. */
  public Outcome<?> outcome() {
    return outcome;
  }
}

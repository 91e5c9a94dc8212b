package dev.semel.spring;

import dev.semel.Outcome;

/** A {@link RunOnce} method did not run, and has no stored result to return. */
public final class NotRunException extends RuntimeException {
  private final transient Outcome<?> outcome;

  /** Makes the exception for an operation's name and its outcome. */
  public NotRunException(String operation, Outcome<?> outcome) {
    super("'" + operation + "' did not run: " + outcome);
    this.outcome = outcome;
  }

  /** Why it did not run, which says what to do with the message. Never {@link Outcome.Done}. */
  public Outcome<?> outcome() {
    return outcome;
  }
}

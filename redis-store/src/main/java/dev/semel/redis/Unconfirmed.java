package dev.semel.redis;

import org.jspecify.annotations.Nullable;

/** The {@link Keepers} have not confirmed a write, or would not keep it. */
final class Unconfirmed extends RuntimeException {
  enum Cause {
    /** Too few are connected and answering. */
    TOO_FEW,
    /** They take longer than callers wait. */
    TOO_SLOW,
    /** The primary may evict records. */
    EVICTS,
    /** The connection failed, or leads to a server that does not have the write. */
    CONNECTION
  }

  private final Cause why;

  Unconfirmed(Cause why, String message) {
    this(why, message, null);
  }

  private Unconfirmed(Cause why, String message, @Nullable Throwable failure) {
    super(message, failure, false, false);
    this.why = why;
  }

  static Unconfirmed of(Throwable failure) {
    Throwable cause = Failures.unwrap(failure);
    return cause instanceof Unconfirmed known
        ? known
        : new Unconfirmed(
            Cause.CONNECTION, "could not ask its replicas: " + Failures.reason(cause), cause);
  }

  Cause why() {
    return why;
  }
}

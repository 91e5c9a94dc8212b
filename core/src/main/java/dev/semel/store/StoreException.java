package dev.semel.store;

import org.jspecify.annotations.Nullable;

/** A store call failed. Its message holds no password. */
public final class StoreException extends RuntimeException {
  /** What the failure says about the call. Only {@link #UNSURE} may have changed a record. */
  public enum Kind {
    /** The call may have been applied, or may be yet. */
    UNSURE,
    /** The call was not applied, and may succeed later. */
    REFUSED,
    /** The store has no room for the data. */
    FULL,
    /** The record is damaged, or of a newer format. */
    UNREADABLE,
    /** A password, right or schema is wrong. At start-up this stops the application. */
    MISCONFIGURED
  }

  private final Kind kind;

  /** Makes a failure that has no cause. */
  public StoreException(Kind kind, String message) {
    this(kind, message, null);
  }

  /** Makes a failure from that of a driver. */
  public StoreException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /** What the failure says about the call. */
  public Kind kind() {
    return kind;
  }
}

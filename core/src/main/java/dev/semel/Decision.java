package dev.semel;

import java.util.Locale;

/** What Semel did with a request. More may be added. */
public enum Decision {
  /** The handler runs. */
  RUN,
  /** The stored result is returned. */
  REPLAY,
  /**
   * The handler runs unguarded: the store is down and {@code store-down} is {@code pass}, or the
   * handler takes an {@link Attempt} on a request that has none.
   */
  UNGUARDED,
  /** The same request has finished, and may not be replayed. */
  DUPLICATE,
  /** The same request is still running. */
  IN_PROGRESS,
  /** The key was used for another request. */
  KEY_REUSED,
  /** A key is required, and there is none. */
  KEY_MISSING,
  /** The key is empty, malformed, too long or ambiguous. */
  KEY_INVALID,
  /** The body is over its limit. */
  REQUEST_TOO_LARGE,
  /** The store is unreachable, slow or full. */
  STORE_UNAVAILABLE,
  /** An earlier run ended with nobody knowing what it did. */
  OUTCOME_UNKNOWN,
  /** An earlier run finished, but its result could not be kept. */
  RESPONSE_NOT_STORED,
  /** The record is damaged, of a newer format, or under an unknown encryption key. */
  RECORD_UNREADABLE,
  /** A transactional run could not commit. This follows the {@link #RUN} of the same request. */
  ROLLED_BACK,
  /** A resumable run stopped partway, and goes on at its retry. This follows its {@link #RUN}. */
  INTERRUPTED;

  private final String code = name().toLowerCase(Locale.ROOT).replace('_', '-');

  /** The name in problem documents and metrics, such as {@code key-reused}. */
  public String code() {
    return code;
  }
}

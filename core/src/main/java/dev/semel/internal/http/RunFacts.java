package dev.semel.internal.http;

import dev.semel.internal.record.Loss;

/**
 * What a front end knows when a run ends. It reports, and {@link KeyFate} decides.
 *
 * @param status of the answer, or the 403 that a denial is about to become; otherwise 0
 * @param retryAfter whether the answer has a {@code Retry-After}
 * @param released whether the application has called {@code Attempt.release()}
 * @param declaredUnknown whether it has called {@code Attempt.declareUnknown()}
 */
public record RunFacts(
    Start start,
    End end,
    Author author,
    int status,
    boolean retryAfter,
    Key.Source key,
    boolean released,
    boolean declaredUnknown,
    Steps steps) {
  /** The reason to record if the key's fate is doubt. */
  public Loss loss() {
    return switch (end) {
      case ANSWERED, EXCEPTION_ANSWERED -> Loss.SERVER_ERROR;
      case DENIED, THREW -> Loss.EXCEPTION;
      case CUT_OFF -> Loss.CUT_OFF;
    };
  }

  /** Whether the handler began. */
  public enum Start {
    /** It did, or nobody can tell. */
    BEGAN,
    NEVER_BEGAN,
    /** It asked for an upload that the server had refused, and so had nothing to act on. */
    WITHOUT_UPLOAD
  }

  /** How far its steps have come. A call to a resumable operation counts as one. */
  public enum Steps {
    NONE,
    /** An earlier try may have begun one, and this try has reached none. */
    BEGUN_EARLIER,
    BEGUN,
    /** The last one threw, or an operation that threw will be resumed. */
    UNFINISHED,
    /** One is in doubt or unconfirmed, or an operation is busy, so the run must not finish. */
    STOPPED,
    /** The exception is one that ends the run for good. */
    FAILED_FOR_GOOD
  }

  /** How the run ended. */
  public enum End {
    ANSWERED,
    /** There was an exception, and an exception handler has answered it. */
    EXCEPTION_ANSWERED,
    /** An exception that denies access is on its way to an outer filter. */
    DENIED,
    /** Any other exception has escaped. */
    THREW,
    /** The request is over, but the handler may still be at work. */
    CUT_OFF
  }

  /** Who raised the answer or the denial. */
  public enum Author {
    APPLICATION,
    /** Semel refused from inside the handler, as for a busy lock. */
    SEMEL,
    /** The framework stopped the handler midway, as by a security check on a service. */
    FRAMEWORK_MIDWAY,
    /** The framework refused or failed after the handler had done its work. */
    FRAMEWORK_AFTERWARDS
  }
}

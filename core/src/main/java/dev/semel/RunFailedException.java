package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * An earlier run under this key has failed for good, with an exception that cannot be made again.
 */
public final class RunFailedException extends RuntimeException {
  private final String exceptionClass;

  /** Makes the exception from the class name and the message of the one that ended the run. */
  public RunFailedException(String exceptionClass, @Nullable String message) {
    super(message == null ? exceptionClass : exceptionClass + ": " + message);
    this.exceptionClass = exceptionClass;
  }

  /** The name of the class of the exception that ended the run. */
  public String exceptionClass() {
    return exceptionClass;
  }
}

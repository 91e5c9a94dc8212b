package dev.semel.internal.run;

import org.jspecify.annotations.Nullable;

/**
 * Semel cannot go on with a run as its code or its stored data is. It never ends the run for good.
 */
public final class MisuseException extends IllegalStateException {
  public MisuseException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  public MisuseException(String message) {
    this(message, null);
  }
}

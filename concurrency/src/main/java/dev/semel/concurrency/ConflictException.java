package dev.semel.concurrency;

import dev.semel.servlet.internal.Conflicts;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Another write came between this one's read and its update: 409 {@code conflict}. Reading again
 * may cure it, which {@link ConflictRetry} does.
 */
public final class ConflictException extends RefusalException {
  /** Makes a conflict, with the failure that showed it if there was one. */
  public ConflictException(@Nullable Throwable cause) {
    super(Conflicts.CONFLICT, Map.of(), cause);
  }
}

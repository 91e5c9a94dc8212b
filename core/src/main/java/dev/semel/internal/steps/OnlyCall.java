package dev.semel.internal.steps;

import dev.semel.internal.run.Call;
import dev.semel.internal.run.MisuseException;
import dev.semel.internal.run.StepLog.Try;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Holds a handler with {@code delegate} to its one call. */
final class OnlyCall {
  private final AtomicReference<@Nullable String> called = new AtomicReference<>();
  private final Try current;

  OnlyCall(Try current) {
    this.current = current;
  }

  /** Gives true, or throws. */
  boolean require(Call operation) {
    String reference = operation.id().reference();
    if (!operation.policy().resumes()
        || !operation.key().equals(current.attempt().derivedKey())
        || !reference.equals(called.updateAndGet(first -> first == null ? reference : first))) {
      throw new MisuseException(
          "A handler with 'delegate' calls one resumable operation, under attempt.derivedKey(), and nothing else. So %s may not make this call of '%s'."
              .formatted(current.call().route(), operation.route()));
    }
    return true;
  }
}

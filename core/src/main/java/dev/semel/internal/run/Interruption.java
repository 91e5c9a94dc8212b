package dev.semel.internal.run;

import dev.semel.Decision;
import dev.semel.internal.LogText;
import org.jspecify.annotations.Nullable;

/**
 * Why a run cannot finish in this try.
 *
 * @param decision what its caller is told: {@code IN_PROGRESS}, {@code STORE_UNAVAILABLE}, {@code
 *     OUTCOME_UNKNOWN}, or {@code INTERRUPTED} for an exception
 * @param reference of the run that stopped, which may be an operation that this one has called
 * @param step the one that is in doubt, if any
 */
public record Interruption(Decision decision, String reference, @Nullable String step) {
  /** Thrown through the application's code, to end its run. */
  public static final class Stop extends RuntimeException {
    Stop(String message, @Nullable Throwable cause) {
      super(message, cause);
    }
  }

  public Stop toException(@Nullable Throwable cause) {
    String reason =
        switch (decision) {
          case IN_PROGRESS -> "it has gone to another owner";
          case STORE_UNAVAILABLE -> "the store did not confirm a step";
          case OUTCOME_UNKNOWN ->
              step == null
                  ? "nobody knows what it did"
                  : "nobody knows what the step " + LogText.quoted(step) + " did";
          default -> "it was cut off";
        };
    return new Stop("The run stops here, because " + reason + ": reference " + reference, cause);
  }
}

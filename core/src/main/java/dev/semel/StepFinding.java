package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * What a {@link Steps.Check} found.
 *
 * @param <T> the type of the step's result
 */
public final class StepFinding<T extends @Nullable Object> {
  private final boolean known;
  private final boolean done;
  private final @Nullable T result;

  private StepFinding(boolean known, boolean done, @Nullable T result) {
    this.known = known;
    this.done = done;
    this.result = result;
  }

  /** The step did its work, and would have returned this. */
  public static <T extends @Nullable Object> StepFinding<T> done(T result) {
    return new StepFinding<>(true, true, result);
  }

  /** The step did nothing, and its call can no longer land. It runs again. */
  public static <T extends @Nullable Object> StepFinding<T> notDone() {
    return new StepFinding<>(true, false, null);
  }

  /** Nobody can tell yet. The check is asked again when the run is next resumed. */
  public static <T extends @Nullable Object> StepFinding<T> unknown() {
    return new StepFinding<>(false, false, null);
  }

  /** False only for {@link #unknown}. */
  public boolean isKnown() {
    return known;
  }

  /** True only for {@link #done}. */
  public boolean isDone() {
    return done;
  }

  /** The result that was given to {@link #done}. */
  public @Nullable T result() {
    return result;
  }
}

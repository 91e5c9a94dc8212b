package dev.semel.internal.run;

import dev.semel.Decision;
import org.jspecify.annotations.Nullable;

/**
 * Sees each call before the store does, and may answer in its place. Only a user's tests have one.
 */
public interface CallInterceptor {
  /** The decision to force, or null to ask the store. */
  @Nullable Decision decide(Call call);

  /** Where a run can be cut off. */
  enum Point {
    BEFORE,
    /** The step's work is done, and its result is not stored. */
    DURING,
    AFTER
  }

  /**
   * Whether to stop a run at one of its steps, as a crash would. No node then resumes it until an
   * operator says so.
   */
  default boolean cutsOff(Call call, String step, Point point) {
    return false;
  }

  /** A try of a resumable run has ended with an exception. */
  default void threw(Call call, Throwable thrown) {}
}

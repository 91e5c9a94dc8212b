package dev.semel.internal.run;

import dev.semel.Decision;
import org.jspecify.annotations.Nullable;

/**
 * Sees each call before the store does, and may answer in its place. Only a user's tests have one.
 */
public interface CallInterceptor {
  /** The decision to force, or null to ask the store. */
  @Nullable Decision decide(Call call);

  /**
   * Whether to stop a run before or after one of its steps, as a crash would. No node then resumes
   * it until {@link Operator#resume} is called.
   */
  default boolean cutsOff(Call call, String step, boolean after) {
    return false;
  }
}

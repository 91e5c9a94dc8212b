package dev.semel.internal.engine;

import dev.semel.Decision;
import org.jspecify.annotations.Nullable;

/**
 * Sees each call before the store does, and may answer in its place. Only a user's tests have one.
 */
public interface CallInterceptor {
  /** The decision to force, or null to ask the store. */
  @Nullable Decision decide(Call call);
}

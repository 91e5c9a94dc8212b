package dev.semel.internal.record;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a run leaves for its duplicates.
 *
 * @param whole the result, or null if it is too large to keep
 * @param summary makes the few bytes that are kept when the whole cannot be
 */
public record Result(byte @Nullable [] whole, Supplier<byte[]> summary) {
  public static final Result NONE = new Result(null, () -> new byte[0]);
}

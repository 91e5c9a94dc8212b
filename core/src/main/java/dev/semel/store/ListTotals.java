package dev.semel.store;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The size of the list.
 *
 * @param count how many records are listed
 * @param oldest the earliest start among them, or null if there are none
 */
public record ListTotals(long count, @Nullable Instant oldest) {}

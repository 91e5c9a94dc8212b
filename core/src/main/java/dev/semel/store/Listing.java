package dev.semel.store;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How a record is listed.
 *
 * @param startedAt null if that is not known, and the store then takes the end of the lease
 * @param queue names who follows the record up, in up to 43 letters, digits, '-' and '_'. Null if
 *     it only waits for an operator.
 * @param delay from now until the follow-up is due
 */
public record Listing(@Nullable Instant startedAt, @Nullable String queue, Duration delay) {}

package dev.semel.store;

import java.time.Instant;

/**
 * The span of time whose writes a store may no longer have. A retry of their keys runs again.
 *
 * @param from by this node's clock, as is {@code to}
 * @param to when the store was first seen without them
 */
public record LostRecords(Instant from, Instant to) {}

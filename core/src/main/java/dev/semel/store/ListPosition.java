package dev.semel.store;

import java.time.Instant;

/**
 * A place in the list, whose record need not be there any more.
 *
 * @param startedAt in whole milliseconds
 * @param reference orders the records that began at the same time
 */
public record ListPosition(Instant startedAt, String reference) {}

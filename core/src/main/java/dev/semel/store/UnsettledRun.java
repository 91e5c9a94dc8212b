package dev.semel.store;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A record that is lost or listed.
 *
 * @param id its name
 * @param record as it stands now
 * @param startedAt as it is listed; null in the answers of {@link Store#lost} and {@link Store#due}
 */
public record UnsettledRun(RecordId id, StoredRecord record, @Nullable Instant startedAt) {}

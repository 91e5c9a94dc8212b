package dev.semel.store;

import java.time.Duration;

/**
 * One owner's hold on one record.
 *
 * @param id the record
 * @param owner a random token, made before the claim so that a repeated claim knows itself
 * @param duration how long the owner may be silent before the record lapses
 * @param retention how long the record stays once it has lapsed or is completed. For a lock it is
 *     zero, and such a record is only ever claimed, renewed and released.
 */
public record Lease(RecordId id, long owner, Duration duration, Duration retention) {}

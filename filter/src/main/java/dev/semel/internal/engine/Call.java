package dev.semel.internal.engine;

import dev.semel.store.RecordId;

/**
 * One request to run something at most once.
 *
 * @param route names the handler in logs and metrics
 * @param hashed whether the key is a digest of the request, which a client may mean to repeat
 * @param replayable whether a duplicate may be given the stored result
 */
public record Call(
    RecordId id,
    String key,
    Fingerprint fingerprint,
    String route,
    Policy policy,
    boolean hashed,
    boolean replayable) {}

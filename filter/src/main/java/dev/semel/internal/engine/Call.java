package dev.semel.internal.engine;

import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Loss;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import org.jspecify.annotations.Nullable;

/**
 * One request to run something at most once.
 *
 * @param route names the handler in logs and metrics
 * @param hashed whether the key is a digest of the request, which a client may mean to repeat
 * @param replayable whether a duplicate may be given the stored result
 * @param fallback the record to use if {@code id} is another caller's: see {@link SharedRecord}
 * @param alias a second id, made from the credentials, that finds the record when the principal's
 *     name changes: see {@link Aliases}
 */
public record Call(
    RecordId id,
    String key,
    Fingerprint fingerprint,
    String route,
    Policy policy,
    boolean hashed,
    boolean replayable,
    @Nullable RecordId fallback,
    @Nullable RecordId alias) {

  public Call(
      RecordId id,
      String key,
      Fingerprint fingerprint,
      String route,
      Policy policy,
      boolean hashed,
      boolean replayable) {
    this(id, key, fingerprint, route, policy, hashed, replayable, null, null);
  }

  /** What the call claims its record with. */
  Entry firstEntry(Lease lease) {
    return new Entry(
        fingerprint,
        hashed ? lease.owner() : 0,
        new Entry.Unfinished(Loss.SILENCE, lease.retention()));
  }

  /** The same call under this one name. */
  Call named(RecordId other) {
    return new Call(other, key, fingerprint, route, policy, hashed, replayable);
  }
}

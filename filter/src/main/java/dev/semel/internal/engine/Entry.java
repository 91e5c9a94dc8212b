package dev.semel.internal.engine;

import dev.semel.internal.ByteReader;
import dev.semel.store.Lease;
import java.time.Duration;

/**
 * What the engine keeps in a record.
 *
 * @param nonce sets this record's derived key apart from that of an earlier one; 0 unless hashed
 */
record Entry(Fingerprint fingerprint, long nonce, Content content) {
  /** What is known of the run. */
  sealed interface Content {}

  /**
   * The run has no result.
   *
   * @param loss the reason to give if the record is found lapsed
   * @param retention the route's, for an operator who resolves the record
   */
  record Unfinished(Loss loss, Duration retention) implements Content {}

  /** The run's result, or only its summary. */
  record Finished(byte[] bytes, boolean whole) implements Content {}

  /** The same as it is stored. It opens only for a call whose fingerprint matches. */
  record Packed(int flags, byte[] bytes) implements Content {}

  /** What a call claims its record with. */
  static Entry first(Call call, Lease lease) {
    return new Entry(
        call.fingerprint(),
        call.hashed() ? lease.owner() : 0,
        new Unfinished(Loss.SILENCE, lease.retention()));
  }

  Entry with(Content other) {
    return new Entry(fingerprint, nonce, other);
  }

  Unfinished unfinished() {
    if (content instanceof Unfinished unfinished) {
      return unfinished;
    }
    throw ByteReader.unreadable("is damaged");
  }

  Packed packed() {
    if (content instanceof Packed packed) {
      return packed;
    }
    throw ByteReader.unreadable("is damaged");
  }
}

package dev.semel.internal.run;

import dev.semel.internal.record.Signs;
import dev.semel.store.RecordId;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a call's sender, beyond the name of its record.
 *
 * @param signs what its record keeps of that; null for an operation
 * @param body the digest of a request's body
 * @param replayable whether a duplicate may be given the stored result
 * @param alias a second id, made from the credentials, that finds the record when the principal's
 *     name changes: see {@link Aliases}
 */
public record Sender(
    @Nullable Signs signs, byte[] body, boolean replayable, @Nullable RecordId alias) {
  /** The sender of an operation's call, whose key says it all. */
  public static final Sender TRUSTED = new Sender(null, new byte[0], true, null);

  Sender withoutAlias() {
    return new Sender(signs, body, replayable, null);
  }
}

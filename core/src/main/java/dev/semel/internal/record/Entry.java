package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What the engine keeps in a record.
 *
 * @param nonce sets this record's derived key apart from that of an earlier one; 0 unless hashed
 * @param note null once the run is settled, and in an entry of format 1
 * @param signs null for an operation, and in an entry before format 3
 */
public record Entry(
    Fingerprint fingerprint,
    long nonce,
    Content content,
    @Nullable RunNote note,
    @Nullable Signs signs) {
  public Entry(Fingerprint fingerprint, long nonce, Content content) {
    this(fingerprint, nonce, content, null);
  }

  public Entry(Fingerprint fingerprint, long nonce, Content content, @Nullable RunNote note) {
    this(fingerprint, nonce, content, note, null);
  }

  /** What is known of the run. */
  public sealed interface Content {}

  /**
   * The run has no result.
   *
   * @param loss the reason to give if the record is found lapsed
   * @param retention the route's, for an operator who resolves the record
   */
  public record Unfinished(Loss loss, Duration retention) implements Content {}

  /** The run's result, or only its summary. */
  public record Finished(byte[] bytes, boolean whole) implements Content {
    /** For a record that has no run, such as a pointer. */
    public static final Finished EMPTY = new Finished(new byte[0], false);
  }

  /** The same as it is stored. It opens only for a call whose fingerprint matches. */
  record Packed(int flags, byte[] bytes) implements Content {}

  public Entry with(Content other) {
    return new Entry(fingerprint, nonce, other, note, signs);
  }

  public Entry noted(@Nullable RunNote other) {
    return new Entry(fingerprint, nonce, content, other, signs);
  }

  public Entry signed(Signs.Kind kind, byte @Nullable [] value) {
    return signs == null
        ? this
        : new Entry(fingerprint, nonce, content, note, signs.with(kind, value));
  }

  public byte @Nullable [] sign(Signs.Kind kind) {
    return signs == null ? null : signs.get(kind);
  }

  /** Null unless the run was claimed under {@code resume}. */
  public @Nullable Resumption resumption() {
    return note == null ? null : note.resumption();
  }

  /** Null unless the run ended in an answer that is in doubt. */
  public RunNote.@Nullable StoredError error() {
    return note == null ? null : note.error();
  }

  /**
   * Whether its result is an operator's. Of all settled entries, only such a one keeps its note.
   */
  public boolean isResolution() {
    return !(content instanceof Unfinished)
        && note != null
        && note.error() == null
        && note.resumption() == null;
  }

  /** What says how its run stands, with none of the bytes of its arguments or result. */
  public Entry outlined() {
    Resumption resumption = resumption();
    return with(content instanceof Packed packed
            ? new Packed(packed.flags(), new byte[0])
            : content)
        .noted(note == null || resumption == null ? note : note.with(resumption.outlined()));
  }

  /** Whether it has all of a result, and not only a summary or none. */
  public boolean isWhole() {
    return content instanceof Packed packed && (packed.flags() & EntryCodec.WHOLE) != 0;
  }

  public Unfinished unfinished() {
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

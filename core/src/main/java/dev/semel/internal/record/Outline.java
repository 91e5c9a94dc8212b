package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import org.jspecify.annotations.Nullable;

/**
 * A large record, read without its arguments. No checksum vouches for it, so it serves to show a
 * run and to plan its resumption, and is never written back.
 *
 * @param entry without the fingerprint's detail, and with at most one byte in place of the
 *     arguments
 * @param size about that of the whole record
 */
public record Outline(Entry entry, long size) {

  /** Gives what follows the arguments: the unconfirmed step, and the setback. */
  public interface Tail {
    Tail NONE = offset -> null;

    /** The record's data from that offset on, or null to do without. */
    byte @Nullable [] from(int offset);
  }

  /** The reader stands before the note, in a head of that length. */
  static Outline read(Entry bare, ByteReader in, int length, Tail tail) {
    long size = in.number();
    RunNote note =
        RunNote.read(
            in,
            same ->
                Resumption.read(
                    in,
                    input -> {
                      byte[] rest = tail.from((int) (length - in.remaining() + input));
                      return new Resumption.AfterPause(
                          new byte[input == 0 ? 0 : 1], rest == null ? null : new ByteReader(rest));
                    }));
    return new Outline(bare.noted(note), size);
  }
}

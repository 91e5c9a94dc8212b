package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What the head of a large record tells of it. No checksum vouches for it, so it serves to show a
 * run and to plan its resumption, and is never written back.
 *
 * @param entry without the fingerprint's detail, with at most one byte in place of the arguments,
 *     and without an unconfirmed step or a setback
 * @param size about that of the whole record
 * @param tellsAll false if the run has an unconfirmed step, or a setback that makes it wait
 */
public record Outline(Entry entry, long size, boolean tellsAll) {

  /** The reader stands before the note of an entry. */
  static Outline read(Entry bare, ByteReader in) {
    long size = in.number();
    long end = in.remaining() - size;
    var tellsAll = new AtomicBoolean(true);
    RunNote note =
        RunNote.read(in, same -> Resumption.readUpToInput(in, end, () -> tellsAll.set(false)));
    return new Outline(bare.noted(note), size, tellsAll.get());
  }
}

package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.List;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of an {@link Entry}.
 *
 * <pre>
 * version, flags, fingerprint, nonce, signs if the flags say so, content, CRC-32C of all that
 * content: loss and retention, or the result: deflated if that pays, then encrypted if keys are set.
 * A response mostly repeats its request, which is therefore the dictionary of the deflation.
 * A trailer follows the retention, or the end of the deflated stream: the mark and block of a
 * {@link RunNote}, and then a fingerprint's detail. A result that has one is always deflated, since only that stream shows where it ends. With a note it has no
 * dictionary, so that an operator can open it.
 * </pre>
 */
public final class EntryCodec {
  private static final int VERSION = 1;
  private static final int FINISHED = 1;
  static final int WHOLE = 2;
  private static final int DEFLATED = 4;
  private static final int ENCRYPTED = 8;
  private static final int WITH_DICTIONARY = 16;

  /** A reader refuses a flag that it does not know, and so cannot start such a run over. */
  private static final int RESUMABLE = 32;

  /** Format 3. An older node refuses the entry, since it could not tell its sender from another. */
  private static final int SIGNED = 64;

  private static final int KNOWN_FLAGS =
      FINISHED | WHOLE | DEFLATED | ENCRYPTED | WITH_DICTIONARY | RESUMABLE | SIGNED;

  /** No fingerprint's detail begins with it. */
  private static final int NOTE_MARK = 0xFF;

  private final Compression compression;
  private final Encryption encryption;

  public EntryCodec(List<SecretKey> keys, boolean inHeap) {
    compression = new Compression(inHeap ? 4096 : 128);
    encryption = new Encryption(keys);
  }

  public Seals seals() {
    return new Seals(encryption);
  }

  public byte[] encode(RecordId id, Entry entry) {
    byte[] trailer = trailerOf(entry);
    if (entry.content() instanceof Entry.Unfinished unfinished) {
      return Checksum.appendTo(
          head(
                  (entry.resumption() == null ? 0 : RESUMABLE) | signedFlag(entry),
                  entry,
                  8 + trailer.length)
              .oneOf(unfinished.loss())
              .number(unfinished.retention().toMillis())
              .put(trailer));
    }
    var finished = (Entry.Finished) entry.content();
    byte[] dictionary = entry.note() == null ? entry.fingerprint().implied() : new byte[0];
    byte[] deflated = compression.deflate(finished.bytes(), dictionary, trailer);
    byte[] content = deflated == null ? finished.bytes() : deflated;
    int flags = FINISHED | (finished.whole() ? WHOLE : 0) | signedFlag(entry);
    if (deflated != null) {
      flags |= DEFLATED | (dictionary.length > 0 ? WITH_DICTIONARY : 0);
    }
    if (encryption.isOn()) {
      flags |= ENCRYPTED;
      content = encryption.seal(content, binding(id, flags, entry.fingerprint()));
    }
    return Checksum.appendTo(head(flags, entry, content.length).put(content));
  }

  /**
   * This and {@link #unpack} throw an unreadable {@link StoreException} for what they cannot read
   * whole.
   */
  public Entry decode(byte[] data) {
    ByteReader in = Checksum.verified(data, VERSION);
    Entry entry = upToTrailer(in);
    return entry.content() instanceof Entry.Unfinished ? withTrailer(entry, in.rest()) : entry;
  }

  /** Null unless the first bytes of a record show that it is unfinished, and have its note. */
  public @Nullable Outline outline(byte[] head, Outline.Tail tail) {
    try {
      var in = new ByteReader(head);
      Entry entry = in.get() > VERSION ? null : upToTrailer(in);
      return entry != null && entry.content() instanceof Entry.Unfinished && in.get() == NOTE_MARK
          ? Outline.read(entry, in, head.length, tail)
          : null;
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.UNREADABLE) {
        throw e;
      }
      return null;
    }
  }

  private static Entry upToTrailer(ByteReader in) {
    int flags = in.get();
    if ((flags & ~KNOWN_FLAGS) != 0) {
      throw ByteReader.unreadable("was written by a newer release of Semel");
    }
    var fingerprint = new Fingerprint(in.block());
    long nonce = in.number();
    Signs signs = (flags & SIGNED) == 0 ? null : Signs.readFrom(in);
    if ((flags & FINISHED) == 0) {
      var unfinished =
          new Entry.Unfinished(in.oneOf(Loss.values()), Duration.ofMillis(in.number()));
      return new Entry(fingerprint, nonce, unfinished, null, signs);
    }
    return new Entry(fingerprint, nonce, new Entry.Packed(flags, in.rest()), null, signs);
  }

  /** Whether an entry was made for the same request as a call with this fingerprint. */
  public boolean matches(RecordId id, Entry entry, Fingerprint fingerprint) {
    return fingerprint.matches(
        (fingerprint.comparison() == null ? entry : opened(id, entry)).fingerprint());
  }

  /** A finished entry with the note and the detail that lie inside its result. */
  public Entry opened(RecordId id, Entry entry) {
    return entry.content() instanceof Entry.Packed packed
            && (packed.flags() & (DEFLATED | WITH_DICTIONARY)) == DEFLATED
        ? withTrailer(entry, compression.trailer(decrypted(id, entry)))
        : entry;
  }

  /** The result in an entry, for a call whose fingerprint matches it. */
  public Entry.Finished unpack(RecordId id, Entry entry, Fingerprint matching) {
    int flags = entry.packed().flags();
    byte[] content = decrypted(id, entry);
    if ((flags & DEFLATED) != 0) {
      content =
          compression.inflate(
              content, (flags & WITH_DICTIONARY) != 0 ? matching.implied() : new byte[0]);
    }
    return new Entry.Finished(content, (flags & WHOLE) != 0);
  }

  private byte[] decrypted(RecordId id, Entry entry) {
    Entry.Packed packed = entry.packed();
    return (packed.flags() & ENCRYPTED) == 0
        ? packed.bytes()
        : encryption.open(packed.bytes(), binding(id, packed.flags(), entry.fingerprint()));
  }

  private static ByteWriter head(int flags, Entry entry, int contentSize) {
    ByteWriter head =
        new ByteWriter(contentSize + 128)
            .put(VERSION)
            .put(flags)
            .block(entry.fingerprint().bytes())
            .number(entry.nonce());
    if (entry.signs() != null) {
      entry.signs().writeTo(head);
    }
    return head;
  }

  private static int signedFlag(Entry entry) {
    return entry.signs() == null ? 0 : SIGNED;
  }

  /** A ciphertext that is copied to another record, or given another fingerprint, will not open. */
  private static byte[] binding(RecordId id, int flags, Fingerprint fingerprint) {
    return new ByteWriter(96)
        .text(id.reference())
        .put(flags)
        .put(fingerprint.bytes())
        .toByteArray();
  }

  private static byte[] trailerOf(Entry entry) {
    byte[] detail = entry.fingerprint().detail();
    if (entry.note() == null) {
      return detail;
    }
    byte[] note = entry.note().encode();
    return new ByteWriter(note.length + detail.length + 4)
        .put(NOTE_MARK)
        .block(note)
        .put(detail)
        .toByteArray();
  }

  private static Entry withTrailer(Entry entry, byte[] trailer) {
    var in = new ByteReader(trailer);
    RunNote note = trailer.length > 0 && in.get() == NOTE_MARK ? RunNote.decode(in.block()) : null;
    return new Entry(
        entry.fingerprint().detailed(note == null ? trailer : in.rest(), null),
        entry.nonce(),
        entry.content(),
        note,
        entry.signs());
  }
}

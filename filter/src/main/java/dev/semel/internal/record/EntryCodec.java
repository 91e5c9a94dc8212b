package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.zip.CRC32C;
import javax.crypto.SecretKey;

/**
 * The stored form of an {@link Entry}.
 *
 * <pre>
 * version, flags, fingerprint, nonce, content, CRC-32C of all that
 * content: loss and retention, or the result: deflated if that pays, then encrypted if keys are set.
 * A response mostly repeats its request, which is therefore the dictionary of the deflation.
 * A fingerprint's detail follows the retention, or the end of the deflated stream. A result that
 * has one is always deflated, since only there can a reader stop short of the end.
 * </pre>
 */
public final class EntryCodec {
  private static final int VERSION = 1;
  private static final int FINISHED = 1;
  private static final int WHOLE = 2;
  private static final int DEFLATED = 4;
  private static final int ENCRYPTED = 8;
  private static final int WITH_DICTIONARY = 16;
  private static final int KNOWN_FLAGS = FINISHED | WHOLE | DEFLATED | ENCRYPTED | WITH_DICTIONARY;

  private final Compression compression;
  private final Encryption encryption;

  public EntryCodec(List<SecretKey> keys, boolean inHeap) {
    compression = new Compression(inHeap ? 4096 : 128);
    encryption = new Encryption(keys);
  }

  public byte[] encode(RecordId id, Entry entry) {
    byte[] detail = entry.fingerprint().detail();
    if (entry.content() instanceof Entry.Unfinished unfinished) {
      return withChecksum(
          head(0, entry, 8 + detail.length)
              .oneOf(unfinished.loss())
              .number(unfinished.retention().toMillis())
              .put(detail));
    }
    var finished = (Entry.Finished) entry.content();
    byte[] dictionary = entry.fingerprint().implied();
    byte[] deflated = compression.deflate(finished.bytes(), dictionary, detail);
    byte[] content = deflated == null ? finished.bytes() : deflated;
    int flags = FINISHED | (finished.whole() ? WHOLE : 0);
    if (deflated != null) {
      flags |= DEFLATED | (dictionary.length > 0 ? WITH_DICTIONARY : 0);
    }
    if (encryption.isOn()) {
      flags |= ENCRYPTED;
      content = encryption.seal(content, binding(id, flags, entry.fingerprint()));
    }
    return withChecksum(head(flags, entry, content.length).put(content));
  }

  /**
   * This and {@link #unpack} throw an unreadable {@link StoreException} for what they cannot read
   * whole.
   */
  public Entry decode(byte[] data) {
    int end = data.length - Integer.BYTES;
    var in = new ByteReader(data, end);
    if (in.get() > VERSION) {
      throw ByteReader.unreadable("was written by a newer release of Semel");
    }
    if (ByteBuffer.wrap(data).getInt(end) != checksum(data, end)) {
      throw ByteReader.unreadable("is damaged");
    }
    int flags = in.get();
    if ((flags & ~KNOWN_FLAGS) != 0) {
      throw ByteReader.unreadable("was written by a newer release of Semel");
    }
    var fingerprint = new Fingerprint(in.block());
    long nonce = in.number();
    if ((flags & FINISHED) == 0) {
      var unfinished =
          new Entry.Unfinished(in.oneOf(Loss.values()), Duration.ofMillis(in.number()));
      return new Entry(fingerprint.detailed(in.rest(), null), nonce, unfinished);
    }
    return new Entry(fingerprint, nonce, new Entry.Packed(flags, in.rest()));
  }

  /** Whether an entry was made for the same request as a call with this fingerprint. */
  public boolean matches(RecordId id, Entry entry, Fingerprint fingerprint) {
    Fingerprint stored = entry.fingerprint();
    if (fingerprint.comparison() != null
        && entry.content() instanceof Entry.Packed packed
        && (packed.flags() & (DEFLATED | WITH_DICTIONARY)) == DEFLATED) {
      stored = stored.detailed(compression.trailer(decrypted(id, entry)), null);
    }
    return fingerprint.matches(stored);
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
    return new ByteWriter(contentSize + 52)
        .put(VERSION)
        .put(flags)
        .block(entry.fingerprint().bytes())
        .number(entry.nonce());
  }

  /** A ciphertext that is copied to another record, or given another fingerprint, will not open. */
  private static byte[] binding(RecordId id, int flags, Fingerprint fingerprint) {
    return new ByteWriter(96)
        .text(id.reference())
        .put(flags)
        .put(fingerprint.bytes())
        .toByteArray();
  }

  private static byte[] withChecksum(ByteWriter out) {
    return ByteBuffer.allocate(out.size() + Integer.BYTES)
        .put(out.array(), 0, out.size())
        .putInt(checksum(out.array(), out.size()))
        .array();
  }

  private static int checksum(byte[] data, int length) {
    var crc = new CRC32C();
    crc.update(data, 0, length);
    return (int) crc.getValue();
  }
}

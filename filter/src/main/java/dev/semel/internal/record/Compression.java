package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import java.util.Arrays;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/** Raw DEFLATE, behind the length of the original, and before an optional trailer. */
final class Compression {

  /** To make either costs more than to use it on a small result, so a few are kept. */
  private final Deque<Deflater> deflaters = new LinkedBlockingDeque<>(16);

  private final Deque<Inflater> inflaters = new LinkedBlockingDeque<>(16);

  private final int smallestWorthTrying;

  Compression(int smallestWorthTrying) {
    this.smallestWorthTrying = smallestWorthTrying;
  }

  /** Null if it has no trailer and would not save an eighth. The dictionary may be empty. */
  byte @Nullable [] deflate(byte[] plain, byte[] dictionary, byte[] trailer) {
    boolean optional = trailer.length == 0;
    if (optional && plain.length < smallestWorthTrying) {
      return null;
    }
    Deflater deflater =
        Objects.requireNonNullElseGet(
            deflaters.poll(), () -> new Deflater(Deflater.BEST_SPEED, true));
    try {
      int room = plain.length + (optional ? -plain.length / 8 : plain.length / 4 + 64);
      ByteWriter out = new ByteWriter(room).number(plain.length);
      deflater.setDictionary(dictionary);
      deflater.setInput(plain);
      deflater.finish();
      int size = deflater.deflate(out.array(), out.size(), out.array().length - out.size());
      out.resize(out.size() + size);
      return deflater.finished() ? out.put(trailer).toByteArray() : null;
    } finally {
      deflater.reset();
      // The one that was used last is still in the processor's cache.
      if (!deflaters.offerFirst(deflater)) {
        deflater.end();
      }
    }
  }

  byte[] inflate(byte[] deflated, byte[] dictionary) {
    return read(deflated, dictionary).plain();
  }

  /** The trailer of what was deflated without a dictionary. */
  byte[] trailer(byte[] deflated) {
    return read(deflated, new byte[0]).trailer();
  }

  private record Inflated(byte[] plain, byte[] trailer) {}

  private Inflated read(byte[] deflated, byte[] dictionary) {
    var in = new ByteReader(deflated);
    var plain = new byte[Math.toIntExact(in.number())];
    Inflater inflater = Objects.requireNonNullElseGet(inflaters.poll(), () -> new Inflater(true));
    try {
      inflater.setDictionary(dictionary);
      inflater.setInput(in.rest());
      // The second call reads the mark that ends the stream, if the first has not.
      if (inflater.inflate(plain) != plain.length || inflater.inflate(new byte[1]) != 0) {
        throw ByteReader.unreadable("is damaged");
      }
      int end = deflated.length;
      return new Inflated(plain, Arrays.copyOfRange(deflated, end - inflater.getRemaining(), end));
    } catch (DataFormatException e) {
      throw ByteReader.unreadable("is damaged: " + e.getMessage());
    } finally {
      inflater.reset();
      if (!inflaters.offerFirst(inflater)) {
        inflater.end();
      }
    }
  }
}

package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/** Raw DEFLATE, behind the length of the original, and before an optional trailer. */
final class Compression {

  /** To make either costs more than to use it on a small result, so a few are kept. */
  private final Spares<Deflater> deflaters = new Spares<>();

  private final Spares<Inflater> inflaters = new Spares<>();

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
    int room = plain.length + (optional ? -plain.length / 8 : plain.length / 4 + 64);
    ByteWriter out = new ByteWriter(room).number(plain.length);
    if (plain.length <= SmallDeflate.LONGEST_TEXT) {
      SmallDeflate.write(plain, dictionary, out);
      return out.size() <= room ? out.put(trailer).toByteArray() : null;
    }
    Deflater deflater =
        Objects.requireNonNullElseGet(
            deflaters.take(), () -> new Deflater(Deflater.BEST_SPEED, true));
    try {
      deflater.setDictionary(dictionary);
      deflater.setInput(plain);
      deflater.finish();
      int size = deflater.deflate(out.array(), out.size(), out.array().length - out.size());
      out.resize(out.size() + size);
      return deflater.finished() ? out.put(trailer).toByteArray() : null;
    } finally {
      deflater.reset();
      if (!deflaters.keep(deflater)) {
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
    Inflater inflater = Objects.requireNonNullElseGet(inflaters.take(), () -> new Inflater(true));
    try {
      inflater.setDictionary(dictionary);
      inflater.setInput(in.rest());
      // The second call reads the mark that ends the stream, if the first has not.
      if (inflater.inflate(plain) != plain.length
          || (!inflater.finished() && inflater.inflate(new byte[1]) != 0)) {
        throw ByteReader.unreadable("is damaged");
      }
      int end = deflated.length;
      return new Inflated(plain, Arrays.copyOfRange(deflated, end - inflater.getRemaining(), end));
    } catch (DataFormatException e) {
      throw ByteReader.unreadable("is damaged: " + e.getMessage());
    } finally {
      inflater.reset();
      if (!inflaters.keep(inflater)) {
        inflater.end();
      }
    }
  }

  /**
   * A pool that takes no lock, since event loops use it. The first slots are used most, so what
   * they hold is still in the processor's cache.
   */
  private static final class Spares<T> {
    private final AtomicReferenceArray<@Nullable T> slots = new AtomicReferenceArray<>(16);

    @Nullable T take() {
      for (int i = 0; i < slots.length(); i++) {
        T spare = slots.get(i);
        if (spare != null && slots.compareAndSet(i, spare, null)) {
          return spare;
        }
      }
      return null;
    }

    /** False if there is no room. */
    boolean keep(T spare) {
      for (int i = 0; i < slots.length(); i++) {
        if (slots.get(i) == null && slots.compareAndSet(i, null, spare)) {
          return true;
        }
      }
      return false;
    }
  }
}

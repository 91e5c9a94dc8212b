package dev.semel.internal.engine;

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

/** Raw DEFLATE, behind the length of the original. */
final class Compression {

  /** To make either costs more than to use it on a small result, so a few are kept. */
  private final Deque<Deflater> deflaters = new LinkedBlockingDeque<>(16);

  private final Deque<Inflater> inflaters = new LinkedBlockingDeque<>(16);

  private final int smallestWorthTrying;

  Compression(int smallestWorthTrying) {
    this.smallestWorthTrying = smallestWorthTrying;
  }

  /** Null if it would not save an eighth. The dictionary may be empty. */
  byte @Nullable [] deflate(byte[] plain, byte[] dictionary) {
    if (plain.length < smallestWorthTrying) {
      return null;
    }
    Deflater deflater =
        Objects.requireNonNullElseGet(
            deflaters.poll(), () -> new Deflater(Deflater.BEST_SPEED, true));
    try {
      ByteWriter out = new ByteWriter(plain.length - plain.length / 8).number(plain.length);
      deflater.setDictionary(dictionary);
      deflater.setInput(plain);
      deflater.finish();
      int size = deflater.deflate(out.array(), out.size(), out.array().length - out.size());
      return deflater.finished() ? Arrays.copyOf(out.array(), out.size() + size) : null;
    } finally {
      deflater.reset();
      // The one that was used last is still in the processor's cache.
      if (!deflaters.offerFirst(deflater)) {
        deflater.end();
      }
    }
  }

  byte[] inflate(byte[] deflated, byte[] dictionary) {
    var in = new ByteReader(deflated);
    var plain = new byte[Math.toIntExact(in.number())];
    Inflater inflater = Objects.requireNonNullElseGet(inflaters.poll(), () -> new Inflater(true));
    try {
      inflater.setDictionary(dictionary);
      inflater.setInput(in.rest());
      if (inflater.inflate(plain) != plain.length) {
        throw ByteReader.unreadable("is damaged");
      }
      return plain;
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

package dev.semel.internal.engine;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import java.util.Arrays;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/** Raw DEFLATE, behind the length of the original. */
final class Compression {

  /** Making a deflater costs more than using one on a small result, so a few are kept. */
  private final Queue<Deflater> idle = new ArrayBlockingQueue<>(16);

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
        Objects.requireNonNullElseGet(idle.poll(), () -> new Deflater(Deflater.BEST_SPEED, true));
    try {
      ByteWriter out = new ByteWriter(plain.length - plain.length / 8).number(plain.length);
      deflater.setDictionary(dictionary);
      deflater.setInput(plain);
      deflater.finish();
      int size = deflater.deflate(out.array(), out.size(), out.array().length - out.size());
      return deflater.finished() ? Arrays.copyOf(out.array(), out.size() + size) : null;
    } finally {
      deflater.reset();
      if (!idle.offer(deflater)) {
        deflater.end();
      }
    }
  }

  byte[] inflate(byte[] deflated, byte[] dictionary) {
    var in = new ByteReader(deflated);
    var plain = new byte[Math.toIntExact(in.number())];
    var inflater = new Inflater(true);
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
      inflater.end();
    }
  }
}

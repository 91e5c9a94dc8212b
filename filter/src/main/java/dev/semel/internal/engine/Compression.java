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
  private static final int SMALLEST_WORTH_TRYING = 256;

  /** Making a deflater costs more than using one on a small result, so a few are kept. */
  private final Queue<Deflater> idle = new ArrayBlockingQueue<>(16);

  /** Null if it would not save an eighth. */
  byte @Nullable [] deflate(byte[] plain) {
    if (plain.length < SMALLEST_WORTH_TRYING) {
      return null;
    }
    Deflater deflater =
        Objects.requireNonNullElseGet(idle.poll(), () -> new Deflater(Deflater.BEST_SPEED, true));
    try {
      ByteWriter out = new ByteWriter(plain.length - plain.length / 8).number(plain.length);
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

  byte[] inflate(byte[] deflated) {
    var in = new ByteReader(deflated);
    var plain = new byte[Math.toIntExact(in.number())];
    var inflater = new Inflater(true);
    try {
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

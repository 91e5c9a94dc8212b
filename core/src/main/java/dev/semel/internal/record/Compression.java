package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Raw DEFLATE, behind the length of the original, and before an optional trailer.
 *
 * <p>zlib is given only buffers outside the heap. While it works on an array, Java before 22 cannot
 * collect garbage, and with many threads at it throws {@code OutOfMemoryError} in a heap with room.
 */
final class Compression {

  private static final int WINDOW = FastDeflate.WINDOW;

  /** Only a collection frees these buffers, so enough are kept for a server's threads. */
  private static final Spares<Buffers> BUFFERS = new Spares<>(256);

  /** To make one costs more than to use it on a small result, so a few are kept. */
  private final Spares<Inflater> inflaters = new Spares<>(16);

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
    ByteWriter out = new ByteWriter(plain.length / 3 + 64).number(plain.length);
    FastDeflate.write(plain, dictionary, out);
    return optional && out.size() > plain.length - plain.length / 8
        ? null
        : out.put(trailer).toByteArray();
  }

  byte[] inflate(byte[] deflated, byte[] dictionary) {
    var plain = new byte[Math.toIntExact(new ByteReader(deflated).number())];
    var unused = read(deflated, dictionary, plain);
    return plain;
  }

  /** The trailer of what was deflated without a dictionary. */
  byte[] trailer(byte[] deflated) {
    return read(deflated, new byte[0], null);
  }

  /** Returns the trailer, and fills {@code plain} if there is one. */
  private byte[] read(byte[] deflated, byte[] dictionary, byte @Nullable [] plain) {
    var in = new ByteReader(deflated);
    long length = in.number();
    byte[] stream = in.rest();
    Inflater inflater = Objects.requireNonNullElseGet(inflaters.take(), () -> new Inflater(true));
    Buffers buffers = Objects.requireNonNullElseGet(BUFFERS.take(), Buffers::new);
    try {
      inflater.setDictionary(buffers.endOf(dictionary));
      int given = 0;
      int written = 0;
      while (!inflater.finished()) {
        if (given < stream.length && inflater.needsInput()) {
          ByteBuffer part = buffers.partOf(stream, given);
          given += part.remaining();
          inflater.setInput(part);
        }
        int unread = inflater.getRemaining();
        int size = inflater.inflate(buffers.output.clear());
        boolean isStuck = size == 0 && inflater.getRemaining() == unread && !inflater.finished();
        if (isStuck || size > length - written) {
          throw ByteReader.unreadable("is damaged");
        }
        if (plain != null) {
          buffers.output.get(0, plain, written, size);
        }
        written += size;
      }
      if (written != length) {
        throw ByteReader.unreadable("is damaged");
      }
      return Arrays.copyOfRange(stream, given - inflater.getRemaining(), stream.length);
    } catch (DataFormatException e) {
      throw ByteReader.unreadable("is damaged: " + e.getMessage());
    } finally {
      inflater.reset();
      BUFFERS.keep(buffers);
      if (!inflaters.keep(inflater)) {
        inflater.end();
      }
    }
  }

  /** What passes to and from zlib. */
  private static final class Buffers {
    final ByteBuffer input = ByteBuffer.allocateDirect(WINDOW);
    final ByteBuffer output = ByteBuffer.allocateDirect(WINDOW / 2);

    ByteBuffer partOf(byte[] bytes, int from) {
      return input.clear().put(bytes, from, Math.min(WINDOW, bytes.length - from)).flip();
    }

    ByteBuffer endOf(byte[] bytes) {
      return partOf(bytes, Math.max(bytes.length - WINDOW, 0));
    }
  }

  /**
   * A pool that takes no lock, since event loops use it. The first slots are used most, so what
   * they hold is still in the processor's cache.
   */
  private static final class Spares<T> {
    private final AtomicReferenceArray<@Nullable T> slots;

    Spares(int most) {
      slots = new AtomicReferenceArray<>(most);
    }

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

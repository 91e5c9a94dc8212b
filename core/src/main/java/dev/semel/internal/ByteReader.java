package dev.semel.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.store.StoreException;
import java.util.Arrays;

/** Reads what {@link ByteWriter} wrote. Data that ends too soon is an unreadable record. */
public final class ByteReader {
  private final byte[] bytes;
  private final int end;
  private int position;

  public ByteReader(byte[] bytes) {
    this(bytes, bytes.length);
  }

  public ByteReader(byte[] bytes, int end) {
    this.bytes = bytes;
    this.end = end;
  }

  public static StoreException unreadable(String reason) {
    return new StoreException(StoreException.Kind.UNREADABLE, "the record " + reason);
  }

  public int get() {
    require(1);
    return bytes[position++] & 0xFF;
  }

  public byte[] get(long length) {
    require(length);
    position += (int) length;
    return Arrays.copyOfRange(bytes, position - (int) length, position);
  }

  /** Reads a byte that is an index into {@code choices}. */
  public <T> T oneOf(T[] choices) {
    int index = get();
    if (index >= choices.length) {
      throw unreadable("was written by a newer release of Semel");
    }
    return choices[index];
  }

  public long number() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      int next = get();
      value |= (next & 0x7FL) << shift;
      if (next < 0x80) {
        return value;
      }
    }
  }

  public byte[] block() {
    return get(number());
  }

  public String text() {
    return new String(block(), UTF_8);
  }

  public int remaining() {
    return end - position;
  }

  public byte[] rest() {
    return get(end - position);
  }

  private void require(long length) {
    if (length < 0 || length > end - position) {
      throw unreadable("is damaged");
    }
  }
}

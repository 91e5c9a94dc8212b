package dev.semel.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A growing array of bytes, with the number and text encodings of Semel's formats. */
public final class ByteWriter {
  private byte[] bytes;
  private int size;

  public ByteWriter(int capacity) {
    bytes = new byte[capacity];
  }

  /** Appends the low eight bits. */
  public ByteWriter put(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
    return this;
  }

  public ByteWriter put(byte[] source) {
    return put(source, 0, source.length);
  }

  public ByteWriter put(byte[] source, int offset, int length) {
    reserve(length);
    System.arraycopy(source, offset, bytes, size, length);
    size += length;
    return this;
  }

  /** Appends seven bits to a byte, the lowest first; a set top bit says that more follow. */
  public ByteWriter number(long value) {
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      put((int) rest | 0x80);
    }
    return put((int) rest);
  }

  /** Appends a length and then the bytes. */
  public ByteWriter block(byte[] source) {
    return number(source.length).put(source);
  }

  public ByteWriter text(String text) {
    return block(text.getBytes(UTF_8));
  }

  /** Appends a constant's position, which makes the order of its enum part of the format. */
  @SuppressWarnings("EnumOrdinal")
  public ByteWriter oneOf(Enum<?> choice) {
    return put(choice.ordinal());
  }

  public int size() {
    return size;
  }

  /** Drops everything from a position on, or takes in what has been written to reserved room. */
  public void resize(int position) {
    size = position;
  }

  /** The array itself, valid up to {@link #size} and until the next write. */
  public byte[] array() {
    return bytes;
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, size);
  }

  /** The array, with room for that many more bytes. */
  public byte[] reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), size + (size >> 1) + 16));
    }
    return bytes;
  }
}

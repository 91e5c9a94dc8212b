package dev.semel.internal.record;

import dev.semel.internal.ByteWriter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Writes a text as one DEFLATE block with the fixed codes of RFC 1951, section 3.2.6, which any
 * inflater reads. It tries one earlier place for each match, and builds no codes of its own. On
 * JSON that takes half of zlib's shortest time, for a fifth more bytes. Text with no repeats, such
 * as base64, does not shrink.
 */
final class FastDeflate {
  /** The format looks no further back. */
  static final int WINDOW = 32 << 10;

  private static final int MOST_HASH_BITS = 12;
  private static final int SHORTEST_MATCH = 4;

  /** The format allows one byte more, with a code that breaks its pattern. */
  private static final int LONGEST_MATCH = 257;

  /** After so many bytes with no match the search takes longer strides, as through an image. */
  private static final int BYTES_PER_STRIDE = 64;

  private static final int END_OF_BLOCK = 256;
  private static final int LAST_BLOCK_WITH_FIXED_CODES = 0b011;
  private static final VarHandle EIGHT_BYTES =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** For each symbol, its code in the order of writing, above four bits that hold its length. */
  private static final int[] CODES = fixedCodes();

  /** The dictionary, and then the text. */
  private final byte[] window;

  /** For the hash of five bytes, the low half of the last position at which they were seen. */
  private final char[] seenAt;

  private final int hashBits;
  private final ByteWriter out;
  private long pending;
  private int pendingBits;

  private FastDeflate(byte[] window, ByteWriter out) {
    this.window = window;
    this.out = out;
    hashBits = Math.min(MOST_HASH_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(window.length));
    seenAt = new char[1 << hashBits];
  }

  static void write(byte[] text, byte[] dictionary, ByteWriter out) {
    int start = Math.min(dictionary.length, WINDOW);
    byte[] window = text;
    if (start > 0) {
      window =
          Arrays.copyOfRange(
              dictionary, dictionary.length - start, dictionary.length + text.length);
      System.arraycopy(text, 0, window, start, text.length);
    }
    new FastDeflate(window, out).writeFrom(start);
  }

  private void writeFrom(int start) {
    int lastHashed = window.length - Long.BYTES;
    for (int at = 0; at < start && at <= lastHashed; at++) {
      var unused = remember(at);
    }
    bits(LAST_BLOCK_WITH_FIXED_CODES, 3);
    int written = start;
    int at = start;
    while (at <= lastHashed) {
      int distance = remember(at);
      int length = distance > 0 && distance <= Math.min(at, WINDOW) ? matchAt(at, distance) : 0;
      if (length >= SHORTEST_MATCH) {
        writeLiterals(written, at);
        writeLength(length);
        writeDistance(distance);
        at += length;
        written = at;
      } else {
        at += 1 + (at - written) / BYTES_PER_STRIDE;
      }
    }
    writeLiterals(written, window.length);
    symbol(END_OF_BLOCK);
    for (; pendingBits > 0; pendingBits -= 8, pending >>>= 8) {
      out.put((int) pending);
    }
  }

  /** Returns how far back the same bytes may stand. */
  private int remember(int at) {
    int slot = (int) (((eightBytes(at) << 24) * 0x9E3779B185EBCA87L) >>> 1 >>> (63 - hashBits));
    int distance = (char) (at - seenAt[slot]);
    seenAt[slot] = (char) at;
    return distance;
  }

  /** How many bytes here equal those that far back. */
  private int matchAt(int at, int distance) {
    int most = Math.min(LONGEST_MATCH, window.length - at);
    int length = 0;
    while (length + Long.BYTES <= most) {
      long difference = eightBytes(at + length) ^ eightBytes(at + length - distance);
      if (difference != 0) {
        return length + Long.numberOfTrailingZeros(difference) / Byte.SIZE;
      }
      length += Long.BYTES;
    }
    while (length < most && window[at + length] == window[at + length - distance]) {
      length++;
    }
    return length;
  }

  private void writeLiterals(int from, int to) {
    int at = from;
    while (at < to) {
      symbol(window[at++] & 0xFF);
    }
  }

  /** Each doubling of the length has four symbols, and extra bits choose within a symbol. */
  private void writeLength(int length) {
    int value = length - 3;
    int extra = Math.max(0, 29 - Integer.numberOfLeadingZeros(value));
    int code = CODES[END_OF_BLOCK + 1 + 4 * extra + (value >> extra)];
    bits(code >> 4 | (value & ((1 << extra) - 1)) << (code & 0xF), (code & 0xF) + extra);
  }

  /** Each doubling of the distance has two codes of five bits. */
  private void writeDistance(int distance) {
    int value = distance - 1;
    int extra = Math.max(0, 30 - Integer.numberOfLeadingZeros(value));
    int code = Integer.reverse(2 * extra + (value >> extra)) >>> 27;
    bits(code | (value & ((1 << extra) - 1)) << 5, 5 + extra);
  }

  private void symbol(int symbol) {
    bits(CODES[symbol] >> 4, CODES[symbol] & 0xF);
  }

  private void bits(int value, int count) {
    pending |= (long) value << pendingBits;
    pendingBits += count;
    if (pendingBits >= Integer.SIZE) {
      EIGHT_BYTES.set(out.reserve(Long.BYTES), out.size(), pending);
      out.resize(out.size() + Integer.BYTES);
      pending >>>= Integer.SIZE;
      pendingBits -= Integer.SIZE;
    }
  }

  private long eightBytes(int at) {
    return (long) EIGHT_BYTES.get(window, at);
  }

  private static int[] fixedCodes() {
    var codes = new int[288];
    fill(codes, 0, 144, 0b0011_0000, 8);
    fill(codes, 144, 256, 0b1_1001_0000, 9);
    fill(codes, 256, 280, 0, 7);
    fill(codes, 280, 288, 0b1100_0000, 8);
    return codes;
  }

  private static void fill(int[] codes, int from, int to, int firstCode, int length) {
    for (int symbol = from; symbol < to; symbol++) {
      int code = Integer.reverse(firstCode + symbol - from) >>> (Integer.SIZE - length);
      codes[symbol] = code << 4 | length;
    }
  }
}

package dev.semel.internal.record;

import dev.semel.internal.ByteWriter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Writes a short text as one DEFLATE block with the fixed codes of RFC 1951, section 3.2.6. On a
 * text this short, zlib spends most of its time clearing tables and building codes of its own. Any
 * inflater reads the block, and needs no tables built either.
 */
final class SmallDeflate {
  /** Above this size, codes that suit the text save enough room to be worth their time. */
  static final int LONGEST_TEXT = 2048;

  /** The end of the dictionary that is searched. With the text, its positions fit a short. */
  private static final int LONGEST_DICTIONARY = 4096;

  private static final int HASH_BITS = 11;
  private static final int SHORTEST_MATCH = 4;
  private static final int CANDIDATES = 8;

  /** The format allows one byte more, with a code that breaks its pattern. */
  private static final int LONGEST_MATCH = 257;

  private static final int END_OF_BLOCK = 256;
  private static final int LAST_BLOCK_WITH_FIXED_CODES = 0b011;
  private static final VarHandle FOUR_BYTES =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  /** For each symbol, its code in the order of writing, above four bits that hold its length. */
  private static final int[] CODES = fixedCodes();

  /** The dictionary, and then the text. */
  private final byte[] window;

  /** For the hash of four bytes, the last position at which they were seen, or 0. */
  private final short[] seenAt = new short[1 << HASH_BITS];

  /** For each position, the one before it with the same hash. */
  private final short[] before;

  private final ByteWriter out;
  private long pending;
  private int pendingBits;

  private SmallDeflate(byte[] window, ByteWriter out) {
    this.window = window;
    this.out = out;
    before = new short[window.length];
  }

  static void write(byte[] text, byte[] dictionary, ByteWriter out) {
    int start = Math.min(dictionary.length, LONGEST_DICTIONARY);
    byte[] window =
        Arrays.copyOfRange(dictionary, dictionary.length - start, dictionary.length + text.length);
    System.arraycopy(text, 0, window, start, text.length);
    new SmallDeflate(window, out).writeFrom(start);
  }

  private void writeFrom(int start) {
    int lastHashed = window.length - SHORTEST_MATCH;
    for (int at = 0; at < start && at <= lastHashed; at++) {
      remember(at);
    }
    bits(LAST_BLOCK_WITH_FIXED_CODES, 3);
    for (int at = start; at < window.length; ) {
      int length = at <= lastHashed ? writeMatch(at) : 0;
      if (length == 0) {
        symbol(window[at++] & 0xFF);
      }
      at += length;
    }
    symbol(END_OF_BLOCK);
    for (; pendingBits > 0; pendingBits -= 8, pending >>>= 8) {
      out.put((int) pending);
    }
  }

  /** Writes a reference to earlier bytes that equal those here. Returns their number, or 0. */
  private int writeMatch(int at) {
    remember(at);
    int most = Math.min(LONGEST_MATCH, window.length - at);
    int longest = 0;
    int distance = 0;
    int earlier = before[at];
    for (int i = 0;
        i < CANDIDATES && earlier > 0 && longest < most;
        i++, earlier = before[earlier]) {
      if (window[earlier + longest] == window[at + longest]
          && fourBytes(earlier) == fourBytes(at)) {
        int differsAt = Arrays.mismatch(window, earlier, earlier + most, window, at, at + most);
        int length = differsAt < 0 ? most : differsAt;
        if (length > longest) {
          longest = length;
          distance = at - earlier;
        }
      }
    }
    if (longest > 0) {
      writeLength(longest);
      writeDistance(distance);
    }
    return longest;
  }

  private void remember(int at) {
    int slot = hash(at);
    before[at] = seenAt[slot];
    seenAt[slot] = (short) at;
  }

  /** Each doubling of the length has four symbols, and extra bits choose within a symbol. */
  private void writeLength(int length) {
    int value = length - 3;
    int extra = Math.max(0, 29 - Integer.numberOfLeadingZeros(value));
    symbol(END_OF_BLOCK + 1 + 4 * extra + (value >> extra));
    bits(value & ((1 << extra) - 1), extra);
  }

  /** Each doubling of the distance has two codes of five bits. */
  private void writeDistance(int distance) {
    int value = distance - 1;
    int extra = Math.max(0, 30 - Integer.numberOfLeadingZeros(value));
    bits(Integer.reverse(2 * extra + (value >> extra)) >>> 27, 5);
    bits(value & ((1 << extra) - 1), extra);
  }

  private void symbol(int symbol) {
    bits(CODES[symbol] >> 4, CODES[symbol] & 0xF);
  }

  private void bits(int value, int count) {
    pending |= (long) value << pendingBits;
    pendingBits += count;
    if (pendingBits >= Integer.SIZE) {
      FOUR_BYTES.set(out.reserve(Integer.BYTES), out.size(), (int) pending);
      out.resize(out.size() + Integer.BYTES);
      pending >>>= Integer.SIZE;
      pendingBits -= Integer.SIZE;
    }
  }

  private int hash(int at) {
    return (fourBytes(at) * 0x9E3779B1) >>> (Integer.SIZE - HASH_BITS);
  }

  private int fourBytes(int at) {
    return (int) FOUR_BYTES.get(window, at);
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

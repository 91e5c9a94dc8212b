package dev.semel.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.ByteWriter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Reads the tokens of RFC 8259 from UTF-8, and writes each in its one spelling. Most are copied as
 * they stand, which a general parser cannot do, and the spelling owes nothing to a library's
 * release.
 */
final class JsonScanner {
  private static final String ESCAPES = "\"\\/bfnrt";
  private static final String ESCAPED = "\"\\/\b\f\n\r\t";

  private static final VarHandle EIGHT_BYTES =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** A one in each byte. */
  private static final long EACH = 0x0101010101010101L;

  /** The text is not JSON. */
  static final class Malformed extends Exception {
    Malformed() {
      super(null, null, false, false);
    }
  }

  private final byte[] in;
  private final ByteWriter out;
  private int at;
  private @Nullable CharsetDecoder decoder;
  private @Nullable CharBuffer decoded;

  JsonScanner(byte[] in, ByteWriter out) {
    this.in = in;
    this.out = out;
    boolean hasByteOrderMark =
        in.length > 2 && in[0] == (byte) 0xEF && in[1] == (byte) 0xBB && in[2] == (byte) 0xBF;
    at = hasByteOrderMark ? 3 : 0;
  }

  /** The text of a string that this class has written, from quote to quote. */
  static String textOf(byte[] spelt, int start, int end) {
    var text = new StringBuilder(new String(spelt, start + 1, end - start - 2, UTF_8));
    int kept = 0;
    for (int i = 0; i < text.length(); i++) {
      char unit = text.charAt(i);
      if (unit == '\\') {
        unit = (char) HexFormat.fromHexDigits(text, i + 2, i + 6);
        i += 5;
      }
      text.setCharAt(kept++, unit);
    }
    return text.substring(0, kept);
  }

  /** Skips white space, and returns the byte after it without taking it. */
  int peek() {
    int next = byteAt(at);
    return next > ' ' ? next : skipSpace();
  }

  private int skipSpace() {
    int i = at;
    while (i < in.length && (in[i] == ' ' || in[i] == '\n' || in[i] == '\r' || in[i] == '\t')) {
      i++;
    }
    at = i;
    return byteAt(i);
  }

  boolean take(char expected) {
    boolean found = peek() == expected;
    at += found ? 1 : 0;
    return found;
  }

  void expect(char expected) throws Malformed {
    require(take(expected));
  }

  void expectEnd() throws Malformed {
    var unused = peek();
    require(at == in.length);
  }

  void scalar() throws Malformed {
    switch (peek()) {
      case '"' -> string();
      case 't' -> word("true");
      case 'f' -> word("false");
      case 'n' -> word("null");
      default -> number();
    }
  }

  void string() throws Malformed {
    require(peek() == '"');
    int copied = at;
    int i = endOfPlainText(at + 1);
    while (byteAt(i) != '"') {
      if (byteAt(i) == '\\') {
        out.put(in, copied, i - copied);
        at = i + 1;
        escape();
        i = at;
        copied = at;
      } else {
        require(byteAt(i) < 0);
        i = endOfUtf8(i);
      }
      i = endOfPlainText(i);
    }
    at = i + 1;
    out.put(in, copied, at - copied);
  }

  /**
   * The place of the next quote, backslash, control character or byte beyond ASCII. It looks at
   * eight bytes at a time: subtracting from each sets the top bit of the first one that is smaller.
   */
  private int endOfPlainText(int from) {
    int i = from;
    for (; i <= in.length - Long.BYTES; i += Long.BYTES) {
      long bytes = (long) EIGHT_BYTES.get(in, i);
      long quotes = (bytes ^ (EACH * '"')) - EACH;
      long backslashes = (bytes ^ (EACH * '\\')) - EACH;
      long stops = (quotes | backslashes | (bytes - EACH * ' ') | bytes) & (EACH << 7);
      if (stops != 0) {
        return i + Long.numberOfTrailingZeros(stops) / Byte.SIZE;
      }
    }
    while (byteAt(i) >= ' ' && in[i] != '"' && in[i] != '\\') {
      i++;
    }
    return i;
  }

  /** Checks the encoding from here to the next quote, backslash or control character. */
  private int endOfUtf8(int from) throws Malformed {
    int end = from;
    while (byteAt(end) < 0) {
      end = endOfPlainText(end + 1);
    }
    if (decoder == null || decoded == null) {
      decoder = UTF_8.newDecoder();
      decoded = CharBuffer.allocate(256);
    }
    var text = ByteBuffer.wrap(in, from, end - from);
    while (text.hasRemaining()) {
      require(!decoder.decode(text, decoded.clear(), true).isError());
    }
    return end;
  }

  /** Only quotes, backslashes and lone surrogates stay escaped, and those always in hexadecimal. */
  private void escape() throws Malformed {
    int simple = ESCAPES.indexOf(byteAt(at));
    int unit = simple >= 0 ? ESCAPED.charAt(simple) : unitAt(at);
    at += simple >= 0 ? 1 : 5;
    if (Character.isHighSurrogate((char) unit)
        && byteAt(at) == '\\'
        && byteAt(at + 1) == 'u'
        && Character.isLowSurrogate(unitAt(at + 1))) {
      out.put(
          Character.toString(Character.toCodePoint((char) unit, unitAt(at + 1))).getBytes(UTF_8));
      at += 6;
    } else if (unit == '"' || unit == '\\' || Character.isSurrogate((char) unit)) {
      out.put('\\').put('u').put(HexFormat.of().toHexDigits((char) unit).getBytes(UTF_8));
    } else {
      out.put(Character.toString(unit).getBytes(UTF_8));
    }
  }

  private char unitAt(int position) throws Malformed {
    require(byteAt(position) == 'u');
    int unit = 0;
    for (int i = position + 1; i < position + 5; i++) {
      require(HexFormat.isHexDigit(byteAt(i)));
      unit = unit << 4 | HexFormat.fromHexDigit(byteAt(i));
    }
    return (char) unit;
  }

  private void number() throws Malformed {
    int start = at;
    skip('-');
    if (!skip('0')) {
      digits();
    }
    int point = at;
    if (skip('.')) {
      digits();
    }
    int end = at;
    if (skip('e') || skip('E')) {
      var unused = skip('+') || skip('-');
      digits();
    }
    int plain = at == end ? JsonNumber.plainLength(in, start, point, end) : 0;
    if (plain > 0) {
      out.put(in, start, plain);
    } else {
      out.put(JsonNumber.plain(new String(in, start, at - start, UTF_8)).getBytes(UTF_8));
    }
  }

  private void digits() throws Malformed {
    int end = at;
    while (byteAt(end) >= '0' && byteAt(end) <= '9') {
      end++;
    }
    require(end > at);
    at = end;
  }

  private void word(String word) throws Malformed {
    for (int i = 0; i < word.length(); i++) {
      require(skip(word.charAt(i)));
    }
    out.put(in, at - word.length(), word.length());
  }

  private boolean skip(char expected) {
    boolean found = byteAt(at) == expected;
    at += found ? 1 : 0;
    return found;
  }

  private int byteAt(int position) {
    return position < in.length ? in[position] : 0;
  }

  private static void require(boolean wellFormed) throws Malformed {
    if (!wellFormed) {
      throw new Malformed();
    }
  }
}

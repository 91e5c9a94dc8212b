package dev.semel.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.ByteWriter;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;

/**
 * Reads the tokens of RFC 8259 from UTF-8, and writes each in its one spelling. Most are copied as
 * they stand, which a general parser cannot do, and the spelling owes nothing to a library's
 * release.
 */
final class JsonScanner {
  private static final String ESCAPES = "\"\\/bfnrt";
  private static final String ESCAPED = "\"\\/\b\f\n\r\t";

  /** The text is not JSON. */
  static final class Malformed extends Exception {
    Malformed() {
      super(null, null, false, false);
    }
  }

  private final byte[] in;
  private final ByteWriter out;
  private int at;
  private boolean ascii = true;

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
    for (; at < in.length; at++) {
      byte next = in[at];
      if (next != ' ' && next != '\n' && next != '\r' && next != '\t') {
        return next;
      }
    }
    return 0;
  }

  boolean take(char expected) {
    boolean found = peek() == expected;
    at += found ? 1 : 0;
    return found;
  }

  void expect(char expected) throws Malformed {
    require(take(expected));
  }

  /** Also checks the encoding of what was copied unseen. */
  void expectEnd() throws Malformed, CharacterCodingException {
    var unused = peek();
    require(at == in.length);
    if (!ascii) {
      UTF_8.newDecoder().decode(ByteBuffer.wrap(in));
    }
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
    for (int i = at + 1; i < in.length; ) {
      byte next = in[i];
      if (next == '"') {
        at = i + 1;
        out.put(in, copied, at - copied);
        return;
      } else if (next == '\\') {
        out.put(in, copied, i - copied);
        at = i + 1;
        escape();
        i = at;
        copied = at;
      } else {
        if (next < ' ') {
          require(next < 0);
          ascii = false;
        }
        i++;
      }
    }
    throw new Malformed();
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
    if (skip('.')) {
      digits();
    }
    if (skip('e') || skip('E')) {
      var unused = skip('+') || skip('-');
      digits();
    }
    if (JsonNumber.isPlain(in, start, at - start)) {
      out.put(in, start, at - start);
    } else {
      out.put(JsonNumber.plain(new String(in, start, at - start, UTF_8)).getBytes(UTF_8));
    }
  }

  private void digits() throws Malformed {
    int start = at;
    while (byteAt(at) >= '0' && byteAt(at) <= '9') {
      at++;
    }
    require(at > start);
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

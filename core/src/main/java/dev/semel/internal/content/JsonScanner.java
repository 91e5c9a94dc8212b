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
 * Reads the tokens of RFC 8259 from UTF-8, and gives each as one of the {@link JsonPieces}. Most
 * are taken as they stand, which a general parser cannot do, and the spelling owes nothing to a
 * library's release.
 *
 * <p>A method is given the position of its token, and returns that of the next. That is faster than
 * a position in a field.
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

  private final JsonPieces pieces;
  private final byte[] in;
  private final ByteWriter out;
  private long latest;
  private @Nullable CharsetDecoder decoder;
  private @Nullable CharBuffer decoded;

  JsonScanner(JsonPieces pieces) {
    this.pieces = pieces;
    in = pieces.in();
    out = pieces.out();
  }

  /** The position of the first token. */
  int start() {
    boolean hasByteOrderMark =
        in.length > 2 && in[0] == (byte) 0xEF && in[1] == (byte) 0xBB && in[2] == (byte) 0xBF;
    return skipSpace(hasByteOrderMark ? 3 : 0);
  }

  /** The piece of the string or scalar that was read last. */
  long latest() {
    return latest;
  }

  /** Passes one character, and the white space after it. */
  int expect(int at, char expected) throws Malformed {
    require(byteAt(at) == expected);
    return skipSpace(at + 1);
  }

  void expectEnd(int at) throws Malformed {
    require(at == in.length);
  }

  private int skipSpace(int from) {
    int at = from;
    while (byteAt(at) <= ' ' && isSpace(byteAt(at))) {
      at++;
    }
    return at;
  }

  private static boolean isSpace(int next) {
    return next == ' ' || next == '\n' || next == '\r' || next == '\t';
  }

  int scalar(int at) throws Malformed {
    return switch (byteAt(at)) {
      case '"' -> string(at);
      case 't' -> word(at, "true");
      case 'f' -> word(at, "false");
      case 'n' -> word(at, "null");
      default -> number(at);
    };
  }

  int string(int start) throws Malformed {
    require(byteAt(start) == '"');
    int stop = endOfPlainText(start + 1);
    return byteAt(stop) == '"' ? asItStands(start, stop + 1) : restOfString(start, stop);
  }

  private int asItStands(int start, int end) {
    latest = JsonPieces.ofInput(start, end);
    return skipSpace(end);
  }

  /** Only a string with an escape is written anew. */
  private int restOfString(int start, int firstStop) throws Malformed {
    int written = out.size();
    int copied = start;
    int at = firstStop;
    while (byteAt(at) != '"') {
      if (byteAt(at) == '\\') {
        out.put(in, copied, at - copied);
        copied = escape(at + 1);
        at = endOfPlainText(copied);
      } else {
        require(byteAt(at) < 0);
        at = endOfUtf8(at);
      }
    }
    if (copied == start) {
      return asItStands(start, at + 1);
    }
    out.put(in, copied, at + 1 - copied);
    latest = pieces.written(written);
    return skipSpace(at + 1);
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
  private int escape(int start) throws Malformed {
    int simple = ESCAPES.indexOf(byteAt(start));
    int unit = simple >= 0 ? ESCAPED.charAt(simple) : unitAt(start);
    int at = start + (simple >= 0 ? 1 : 5);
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
    return at;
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

  private int number(int start) throws Malformed {
    int whole = byteAt(start) == '-' ? start + 1 : start;
    int point = byteAt(whole) == '0' ? whole + 1 : digits(whole);
    int end = byteAt(point) == '.' ? digits(point + 1) : point;
    int plain = JsonNumber.plainLength(in, start, point, end);
    if (byteAt(end) == 'e' || byteAt(end) == 'E') {
      end = digits(byteAt(end + 1) == '+' || byteAt(end + 1) == '-' ? end + 2 : end + 1);
      plain = 0;
    }
    latest = plain > 0 ? JsonPieces.ofInput(start, start + plain) : respell(start, end);
    return skipSpace(end);
  }

  private long respell(int start, int end) {
    int written = out.size();
    out.put(JsonNumber.plain(new String(in, start, end - start, UTF_8)).getBytes(UTF_8));
    return pieces.written(written);
  }

  private int digits(int start) throws Malformed {
    int end = start;
    while (byteAt(end) >= '0' && byteAt(end) <= '9') {
      end++;
    }
    require(end > start);
    return end;
  }

  private int word(int start, String word) throws Malformed {
    for (int i = 1; i < word.length(); i++) {
      require(byteAt(start + i) == word.charAt(i));
    }
    return asItStands(start, start + word.length());
  }

  /** Past the end it is 0, which no token has. */
  int byteAt(int position) {
    return position < in.length ? in[position] : 0;
  }

  private static void require(boolean wellFormed) throws Malformed {
    if (!wellFormed) {
      throw new Malformed();
    }
  }
}

package dev.semel.internal.content;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Splits a raw multipart body into parts through a small window, for servlets that parse it
 * themselves.
 *
 * <p>Commons FileUpload 2.0.0-M4 would not do. It reports no parts and no error for a body that has
 * no boundary, or a space after its first one, so all such bodies would look like one request.
 * Digesting a 16MB file through it took 56 ms of processor time against 37 ms here (the best of ten
 * runs), and with Commons IO it adds 600KB to every application.
 */
public final class MultipartReader {
  private static final int WINDOW = 16 * 1024;
  private static final int MAX_HEADERS = 64;

  private final byte[] window = new byte[WINDOW];
  private final InputStream in;
  private final byte[] delimiter;
  private final Charset headerCharset;
  private int start;
  private int end;

  private static final class Malformed extends IOException {}

  private MultipartReader(InputStream in, String boundary, Charset headerCharset) {
    this.in = in;
    this.headerCharset = headerCharset;
    delimiter = ("\r\n--" + boundary).getBytes(ISO_8859_1);
    // The first boundary needs no line end before it, so it is given one.
    window[end++] = '\r';
    window[end++] = '\n';
  }

  /**
   * Reads the headers as Latin-1, which keeps every byte, so that file names that differ stay
   * different.
   */
  public static byte @Nullable [] digest(
      InputStream in, HeaderValue type, FieldRules rules, KeyValues keys) throws IOException {
    return digest(in, type, ISO_8859_1, rules, keys);
  }

  /** The digest of the parts. Null if the body is malformed, or has too many parts. */
  public static byte @Nullable [] digest(
      InputStream in, HeaderValue type, Charset headerCharset, FieldRules rules, KeyValues keys)
      throws IOException {
    String boundary = type.parameters().getOrDefault("boundary", "");
    if (boundary.isEmpty() || boundary.length() > 256) {
      return null;
    }
    try {
      return new MultipartReader(in, boundary, headerCharset)
          .parts(new PartsDigest(type, rules, keys));
    } catch (Malformed e) {
      keys.clear();
      return null;
    }
  }

  private byte[] parts(PartsDigest parts) throws IOException {
    new Section().transferTo(OutputStream.nullOutputStream());
    while (!(fill(2) && window[start] == '-' && window[start + 1] == '-')) {
      if (!line().isBlank() || parts.isFull()) {
        throw new Malformed();
      }
      SortedMap<String, String> headers = headers();
      String name =
          HeaderValue.parse(headers.get("content-disposition"))
              .parameters()
              .getOrDefault("name", "");
      parts.add(name, headers, new Section());
    }
    return parts.finish();
  }

  private SortedMap<String, String> headers() throws IOException {
    SortedMap<String, String> headers = new TreeMap<>();
    for (String line = line(); !line.isEmpty(); line = line()) {
      int colon = line.indexOf(':');
      if (colon < 0 || headers.size() == MAX_HEADERS) {
        throw new Malformed();
      }
      if (headers.put(
              line.substring(0, colon).toLowerCase(Locale.ROOT), line.substring(colon + 1).strip())
          != null) {
        throw new Malformed();
      }
    }
    return headers;
  }

  private String line() throws IOException {
    for (int length = 0; length + 2 <= WINDOW && fill(length + 2); length++) {
      if (window[start + length] == '\r' && window[start + length + 1] == '\n') {
        String line = new String(window, start, length, headerCharset);
        start += length + 2;
        return line;
      }
    }
    throw new Malformed();
  }

  /** Whether the window now holds that many bytes. */
  private boolean fill(int wanted) throws IOException {
    if (end - start < wanted) {
      System.arraycopy(window, start, window, 0, end - start);
      end -= start;
      start = 0;
      end += in.readNBytes(window, end, WINDOW - end);
    }
    return end - start >= wanted;
  }

  private boolean isDelimiterAt(int at) {
    return window[at] == '\r'
        && Arrays.equals(window, at, at + delimiter.length, delimiter, 0, delimiter.length);
  }

  /** The bytes up to the next delimiter, which it consumes. */
  private final class Section extends InputStream {
    private boolean ended;

    @Override
    public int read() throws IOException {
      var one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      if (ended) {
        return -1;
      }
      if (!fill(delimiter.length)) {
        throw new Malformed();
      }
      if (isDelimiterAt(start)) {
        start += delimiter.length;
        ended = true;
        return -1;
      }
      int limit = Math.min(length, end - start - delimiter.length + 1);
      int count = 0;
      while (count < limit && !isDelimiterAt(start + count)) {
        count++;
      }
      System.arraycopy(window, start, target, offset, count);
      start += count;
      return count;
    }
  }
}

package dev.semel.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.internal.record.Result;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a response.
 *
 * <pre>
 * version, status, flags, ending, its text, content type, locale, headers, trailers, body
 * </pre>
 */
public final class ResponseCodec {
  private static final int VERSION = 1;
  private static final int LENGTH_DECLARED = 1;

  private ResponseCodec() {}

  /** What a run leaves for its duplicates. Unless it is whole, that is only its summary. */
  public static Result result(StoredResponse response, boolean whole) {
    StoredResponse summary = response.summary();
    return new Result(whole ? encode(response) : null, () -> encode(summary));
  }

  public static byte[] encode(StoredResponse response) {
    var out = new ByteWriter(128);
    out.put(VERSION).number(response.status()).put(response.lengthDeclared() ? LENGTH_DECLARED : 0);
    out.oneOf(response.ending().kind());
    writeOptional(out, response.ending().text());
    writeOptional(out, response.contentType());
    writeOptional(out, response.locale());
    writeHeaders(out, response.headers());
    writeHeaders(out, response.trailers());
    return new ByteWriter(out.size() + response.body().length)
        .put(out.array(), 0, out.size())
        .put(response.body())
        .array();
  }

  public static StoredResponse decode(byte[] bytes) {
    var in = new ByteReader(bytes);
    if (in.get() != VERSION) {
      throw ByteReader.unreadable("was written by a newer release of Semel");
    }
    int status = (int) in.number();
    boolean lengthDeclared = (in.get() & LENGTH_DECLARED) != 0;
    var ending = new Ending(in.oneOf(Ending.Kind.values()), readOptional(in));
    String contentType = readOptional(in);
    String locale = readOptional(in);
    List<StoredResponse.Header> headers = readHeaders(in);
    List<StoredResponse.Header> trailers = readHeaders(in);
    return new StoredResponse(
        status, contentType, locale, headers, in.rest(), lengthDeclared, trailers, ending);
  }

  private static void writeHeaders(ByteWriter out, List<StoredResponse.Header> headers) {
    out.number(headers.size());
    for (StoredResponse.Header header : headers) {
      writeOptional(out.put(header.replaces() ? 1 : 0).text(header.name()), header.value());
    }
  }

  private static List<StoredResponse.Header> readHeaders(ByteReader in) {
    List<StoredResponse.Header> headers = new ArrayList<>();
    for (long left = in.number(); left > 0; left--) {
      boolean replaces = in.get() != 0;
      headers.add(new StoredResponse.Header(in.text(), readOptional(in), replaces));
    }
    return headers;
  }

  /** The length is one more than it is, and 0 stands for null. */
  private static void writeOptional(ByteWriter out, @Nullable String text) {
    byte[] bytes = requireNonNullElse(text, "").getBytes(UTF_8);
    out.number(text == null ? 0 : bytes.length + 1L).put(bytes);
  }

  private static @Nullable String readOptional(ByteReader in) {
    long length = in.number();
    return length == 0 ? null : new String(in.get(length - 1), UTF_8);
  }
}

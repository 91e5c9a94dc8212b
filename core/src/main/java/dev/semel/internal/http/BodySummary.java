package dev.semel.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.ByteWriter;
import dev.semel.internal.Digest;
import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.content.JsonValue;
import dev.semel.internal.content.KeyValues;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What the rules need of a request's body.
 *
 * @param spelling of a small JSON body, the same for all bodies with this digest; otherwise empty
 * @param keys the values of the route's key fields
 */
public record BodySummary(HeaderValue type, byte[] digest, byte[] spelling, KeyValues keys) {
  /** Of a body that was parsed, and is compared by its value. */
  public static BodySummary ofValue(HeaderValue type, byte[] digest, KeyValues keys) {
    return new BodySummary(type, byValue(digest), new byte[0], keys);
  }

  public static BodySummary ofJson(HeaderValue type, JsonValue json, KeyValues keys) {
    return new BodySummary(type, byValue(json.digest()), json.text(), keys);
  }

  public static BodySummary ofBytes(HeaderValue type, InputStream body, KeyValues keys)
      throws IOException {
    return new BodySummary(
        type, new ByteWriter(33).put('b').put(Digest.of(body)).toByteArray(), new byte[0], keys);
  }

  /**
   * Of a body that nobody can read. It equals no other, since a wrong match would drop a request.
   */
  public static BodySummary ofUnreadable(HeaderValue type) {
    // A random UUID would read from a device, which an event loop must not.
    String unique = ThreadLocalRandom.current().nextLong() + " at " + System.nanoTime();
    return new BodySummary(type, unique.getBytes(UTF_8), new byte[0], new KeyValues());
  }

  /** Keeps a digest of the value apart from a digest of bytes that happen to spell that value. */
  static byte[] byValue(byte[] digest) {
    return new ByteWriter(33).put('v').put(digest).toByteArray();
  }
}

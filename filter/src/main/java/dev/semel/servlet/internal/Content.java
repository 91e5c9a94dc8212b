package dev.semel.servlet.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.ByteWriter;
import dev.semel.internal.Digest;
import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.content.KeyValues;
import java.io.IOException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What was learnt from a request's body.
 *
 * @param spelling of a small JSON body, the same for all bodies with this digest; otherwise empty
 * @param body the bytes, or null if the container or an outer filter has them
 * @param partsFailure what the container threw when asked for the parts
 * @param broken whether the container gave up on the upload, which is then lost
 * @param inner what offers the form to the wrappers of outer filters, if there are any
 */
record Content(
    HeaderValue type,
    byte[] digest,
    byte[] spelling,
    KeyValues keys,
    @Nullable Body body,
    @Nullable Exception partsFailure,
    boolean broken,
    @Nullable InnerRequest inner)
    implements AutoCloseable {

  static Content of(HeaderValue type, byte[] digest, KeyValues keys, @Nullable Body body) {
    return new Content(type, digest, new byte[0], keys, body, null, false, null);
  }

  Content servedFrom(@Nullable InnerRequest source) {
    return new Content(type, digest, spelling, keys, body, partsFailure, broken, source);
  }

  /** Keeps a digest of the value apart from a digest of bytes that happen to spell that value. */
  static byte[] byValue(byte[] digest) {
    return new ByteWriter(33).put('v').put(digest).toByteArray();
  }

  static byte[] byBytes(Body body) throws IOException {
    return new ByteWriter(33).put('b').put(Digest.of(body.open())).toByteArray();
  }

  /** For a body that nobody can read. To call it the same as another could drop a request. */
  static byte[] unlikeAnyOther() {
    return UUID.randomUUID().toString().getBytes(UTF_8);
  }

  @Override
  public void close() {
    if (body != null) {
      body.close();
    }
    if (inner != null) {
      inner.close();
    }
  }
}

package dev.semel.internal.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import dev.semel.internal.ByteWriter;
import dev.semel.internal.Digest;
import dev.semel.internal.content.FieldRules;
import dev.semel.internal.content.JsonDigest;
import dev.semel.internal.content.JsonValue;
import dev.semel.internal.content.KeyValues;
import dev.semel.internal.engine.Fingerprint;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The stored form of an operation's result: a version, and then JSON. */
public record ResultCodec<T>(ObjectMapper mapper, JavaType type) {
  /** Far from the versions of a stored response, so that neither is taken for the other. */
  private static final int VERSION = 0x81;

  public static byte[] ofJson(byte[] json) {
    return new ByteWriter(json.length + 1).put(VERSION).put(json).toByteArray();
  }

  byte[] encode(@Nullable T result) throws IOException {
    ObjectWriter writer = type.isContainerType() ? mapper.writerFor(type) : mapper.writer();
    return ofJson(writer.writeValueAsBytes(result));
  }

  @Nullable T decode(byte[] stored) throws IOException {
    if (stored.length == 0 || (stored[0] & 0xFF) != VERSION) {
      throw new IOException("it is not in a format that this release of Semel knows");
    }
    return mapper.readValue(stored, 1, stored.length - 1, type);
  }

  /** Throws {@link IllegalArgumentException} if the payload cannot be written as JSON. */
  Fingerprint fingerprint(Object payload) {
    try {
      byte[] json = mapper.writeValueAsBytes(payload);
      JsonValue value = JsonDigest.of(json, UTF_8, FieldRules.NONE, new KeyValues());
      return Fingerprint.of(
          new Digest()
              .add(value != null ? "value" : "bytes")
              .add(value != null ? value.digest() : json));
    } catch (IOException e) {
      throw new IllegalArgumentException("The payload cannot be written as JSON", e);
    }
  }
}

package dev.semel.spring.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.internal.ByteWriter;
import dev.semel.internal.Digest;
import dev.semel.internal.content.FieldRules;
import dev.semel.internal.content.JsonDigest;
import dev.semel.internal.content.KeyValues;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Keys;
import dev.semel.rig.Io;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.zip.CRC32C;

/**
 * Writes the records of an operation in format 1: with one mapper of Jackson 2, and one digest of
 * the whole payload.
 */
record Format1Node(Store store, String operation, ObjectMapper mapper) {
  /** Its mapper where the application has none of Jackson 2, as on Boot 4. */
  static ObjectMapper standardMapper() {
    return new ObjectMapper()
        .findAndRegisterModules()
        .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
  }

  void write(String key, Object payload, Object result) {
    ByteWriter entry = new ByteWriter(0).put(1).put(3).block(fingerprint(payload)).number(0);
    entry.put(0x81).put(Io.get(() -> mapper.writeValueAsBytes(result)));
    var crc = new CRC32C();
    crc.update(entry.toByteArray());
    entry.put(ByteBuffer.allocate(4).putInt((int) crc.getValue()).array());
    var lease = new Lease(id(key), 1, Duration.ofHours(1), Duration.ofHours(1));
    store.complete(lease, entry.toByteArray()).join();
  }

  private byte[] fingerprint(Object payload) {
    byte[] json = Io.get(() -> mapper.writeValueAsBytes(payload));
    byte[] digest = JsonDigest.of(json, UTF_8, FieldRules.NONE, new KeyValues()).digest();
    return Fingerprint.of(new Digest().add("value").add(digest)).bytes();
  }

  private RecordId id(String key) {
    return Keys.ofOperation("semel", operation, key);
  }
}

package dev.semel.internal.record;

import dev.semel.internal.Digest;
import dev.semel.store.RecordId;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;

/** The derivations of a record's name and of its derived key. Stored records depend on both. */
public final class Keys {
  private Keys() {}

  /** The record of a caller's key. Both are lists whose first item says what kind they are. */
  public static RecordId id(String namespace, List<String> caller, List<String> key) {
    return new RecordId(
        namespace, Digest.base64(new Digest().add(namespace).add(caller).add(key).finish()));
  }

  /** The record of an operation's key. No caller over HTTP is of this kind. */
  public static RecordId ofOperation(String namespace, String operation, String key) {
    return id(namespace, List.of("operation", operation), List.of(key));
  }

  /** Lists a message that cannot run under its own key. Each payload has one. */
  public static RecordId ofSetAside(
      String namespace, String operation, String key, Fingerprint payload) {
    return id(
        namespace,
        List.of("set-aside", operation),
        List.of(key, HexFormat.of().formatHex(payload.bytes())));
  }

  /** Has the shape of a version 4 UUID, which some providers insist on. */
  public static String derived(RecordId id, long nonce) {
    return uuid(new Digest().add("derived").add(id.reference()).add(nonce));
  }

  /** The key that a step passes on. Providers keep it, so it never changes. */
  public static String ofStep(String derivedKey, String step) {
    return uuid(new Digest().add("step").add(derivedKey).add(step));
  }

  private static String uuid(Digest source) {
    var digest = ByteBuffer.wrap(source.finish());
    long high = (digest.getLong() & ~0xF000L) | 0x4000L;
    long low = (digest.getLong() >>> 2) | Long.MIN_VALUE;
    return new UUID(high, low).toString();
  }

  /** The record of the request that follows a redirect under the same key. */
  public static RecordId afterRedirect(RecordId first) {
    return id(first.namespace(), List.of("redirected"), List.of(first.reference()));
  }

  /** What lets an operator find a run by its key, whoever its caller is. */
  public static byte[] searchable(String namespace, String key) {
    return Arrays.copyOf(new Digest().add("search").add(namespace).add(key).finish(), 12);
  }
}

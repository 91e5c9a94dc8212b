package dev.semel.internal.engine;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.internal.Digest;
import java.security.MessageDigest;

/**
 * What a request is compared by.
 *
 * @param bytes the version of the derivation and then a digest, or nothing
 * @param implied text that every call which matches under this key also has, or nothing. It is not
 *     stored, and serves as the dictionary that the result is compressed with.
 */
public record Fingerprint(byte[] bytes, byte[] implied) {
  /** Matches every request. A hashed key needs no other, being a fingerprint itself. */
  public static final Fingerprint ANY = new Fingerprint(new byte[0]);

  private static final int VERSION = 1;

  Fingerprint(byte[] bytes) {
    this(bytes, new byte[0]);
  }

  public Fingerprint implying(byte[] text) {
    return new Fingerprint(bytes, text);
  }

  public static Fingerprint of(Digest digest) {
    return new Fingerprint(new ByteWriter(33).put(VERSION).put(digest.finish()).toByteArray());
  }

  /** Digests of two versions say nothing about each other, so that is neither yes nor no. */
  boolean matches(Fingerprint stored) {
    if (bytes.length == 0 || stored.bytes.length == 0) {
      return true;
    }
    if (stored.bytes[0] != VERSION) {
      throw ByteReader.unreadable("has a fingerprint from a newer release of Semel");
    }
    return MessageDigest.isEqual(bytes, stored.bytes);
  }
}

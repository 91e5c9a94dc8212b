package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.internal.Digest;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/**
 * What a request is compared by.
 *
 * @param bytes the version of the derivation and then a digest, or nothing
 * @param implied text that every call which matches under this key also has, or nothing. It is not
 *     stored, and serves as the dictionary that the result is compressed with.
 * @param detail more of what is compared, or nothing. It is stored in the trailer.
 * @param comparison takes the place of comparing {@code bytes}. It is not stored.
 */
public record Fingerprint(
    byte[] bytes, byte[] implied, byte[] detail, @Nullable Comparison comparison) {
  /** Matches every request. A hashed key needs no other, being a fingerprint itself. */
  public static final Fingerprint ANY = new Fingerprint(new byte[0]);

  private static final int VERSION = 1;

  /** A call's own rule for which stored fingerprints are the same request. */
  public interface Comparison {
    boolean accepts(Fingerprint stored);
  }

  public Fingerprint(byte[] bytes) {
    this(bytes, new byte[0], new byte[0], null);
  }

  public Fingerprint implying(byte[] text) {
    return new Fingerprint(bytes, text, detail, comparison);
  }

  public Fingerprint detailed(byte[] more, @Nullable Comparison rule) {
    return new Fingerprint(bytes, implied, more, rule);
  }

  public static Fingerprint of(Digest digest) {
    return new Fingerprint(new ByteWriter(33).put(VERSION).put(digest.finish()).toByteArray());
  }

  /** Digests of two versions say nothing about each other, so that is neither yes nor no. */
  public boolean matches(Fingerprint stored) {
    if (bytes.length == 0 || stored.bytes.length == 0) {
      return true;
    }
    if (stored.bytes[0] != VERSION) {
      throw ByteReader.unreadable("has a fingerprint from a newer release of Semel");
    }
    return comparison != null
        ? comparison.accepts(stored)
        : MessageDigest.isEqual(bytes, stored.bytes);
  }
}

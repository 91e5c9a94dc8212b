package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.internal.Digest;
import java.security.MessageDigest;
import java.time.Instant;

/**
 * What locks store. An edit lock's record holds:
 *
 * <pre>
 * version, SHA-256 of the token, the first expiry in epoch milliseconds
 * </pre>
 */
public final class LockFormat {
  private static final int VERSION = 1;

  private LockFormat() {}

  /** The key of a named lock that a lock provider keeps. It holds none of the name's text. */
  public static String providerKey(String name) {
    return "semel:lock:" + Digest.base64(new Digest().add(name).finish());
  }

  public static byte[] editLock(String token, Instant expiresAt) {
    return new ByteWriter(48)
        .put(VERSION)
        .block(digest(token))
        .number(expiresAt.toEpochMilli())
        .toByteArray();
  }

  public static boolean isHeldBy(byte[] editLock, String token) {
    var data = new ByteReader(editLock);
    return data.get() == VERSION && MessageDigest.isEqual(data.block(), digest(token));
  }

  /** Long past, if the record is of another version. */
  public static Instant firstExpiry(byte[] editLock) {
    var data = new ByteReader(editLock);
    return data.get() == VERSION && data.block().length > 0
        ? Instant.ofEpochMilli(data.number())
        : Instant.EPOCH;
  }

  private static byte[] digest(String token) {
    return new Digest().add(token.strip()).finish();
  }
}

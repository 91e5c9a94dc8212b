package dev.semel.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;

/** A SHA-256 over a sequence of values. Each carries its length, so none runs into the next. */
public final class Digest {
  /** Only ever cloned, which spares each digest a search of the providers. */
  private static final MessageDigest UNUSED = newSha256();

  private final ByteWriter values = new ByteWriter(192);

  public static MessageDigest sha256() {
    try {
      return (MessageDigest) UNUSED.clone();
    } catch (CloneNotSupportedException e) {
      return newSha256();
    }
  }

  private static MessageDigest newSha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java runtime has SHA-256", e);
    }
  }

  /** The plain SHA-256 of what is left in a stream. */
  public static byte[] of(InputStream in) throws IOException {
    MessageDigest digest = sha256();
    in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
    return digest.digest();
  }

  public static String base64(byte[] digest) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(digest);
  }

  public Digest add(String text) {
    values.text(text);
    return this;
  }

  public Digest add(byte[] bytes) {
    values.block(bytes);
    return this;
  }

  public Digest add(long number) {
    values.number(number);
    return this;
  }

  public Digest add(List<String> texts) {
    values.number(texts.size());
    texts.forEach(values::text);
    return this;
  }

  public byte[] finish() {
    MessageDigest digest = sha256();
    digest.update(values.array(), 0, values.size());
    return digest.digest();
  }
}

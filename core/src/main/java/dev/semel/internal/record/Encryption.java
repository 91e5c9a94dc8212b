package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.internal.Digest;
import java.nio.ByteBuffer;
import java.security.DrbgParameters;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;

/** AES-GCM. A sealed result is four bytes that name the key, a random nonce and the ciphertext. */
final class Encryption {
  private static final int ID_BYTES = 4;
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;

  private record NamedKey(byte[] id, SecretKey key) {}

  private final SecureRandom random;
  private final List<NamedKey> keys;

  Encryption(List<SecretKey> secrets) {
    random = secrets.isEmpty() ? new SecureRandom() : seededOnce();
    keys = secrets.stream().map(key -> new NamedKey(idOf(key), key)).toList();
  }

  /** The usual default reads from a device for every few bytes, which an event loop must not. */
  private static SecureRandom seededOnce() {
    var usual = new SecureRandom();
    try {
      SecureRandom chosen =
          usual.getAlgorithm().startsWith("NativePRNG") ? SecureRandom.getInstance("DRBG") : usual;
      // The first use reads the seed.
      chosen.nextBytes(new byte[1]);
      return chosen;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("The provider of NativePRNG also has DRBG", e);
    }
  }

  boolean isOn() {
    return !keys.isEmpty();
  }

  byte[] seal(byte[] plain, byte[] binding) {
    NamedKey first = keys.get(0);
    var nonce = new byte[NONCE_BYTES];
    if (random.getParameters() instanceof DrbgParameters.Instantiation) {
      // The clock sets apart nodes that were restored from one snapshot.
      byte[] clock =
          ByteBuffer.allocate(16)
              .putLong(System.nanoTime())
              .putLong(System.currentTimeMillis())
              .array();
      random.nextBytes(nonce, DrbgParameters.nextBytes(-1, false, clock));
    } else {
      random.nextBytes(nonce);
    }
    try {
      byte[] sealed = cipher(Cipher.ENCRYPT_MODE, first.key(), nonce, binding).doFinal(plain);
      return new ByteWriter(ID_BYTES + NONCE_BYTES + sealed.length)
          .put(first.id())
          .put(nonce)
          .put(sealed)
          .toByteArray();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every Java runtime has AES-GCM", e);
    }
  }

  byte[] open(byte[] sealed, byte[] binding) {
    var in = new ByteReader(sealed);
    byte[] id = in.get(ID_BYTES);
    NamedKey named =
        keys.stream()
            .filter(key -> Arrays.equals(key.id(), id))
            .findFirst()
            .orElseThrow(
                () ->
                    ByteReader.unreadable(
                        "is encrypted under a key that is not in encryption-keys"));
    try {
      return cipher(Cipher.DECRYPT_MODE, named.key(), in.get(NONCE_BYTES), binding)
          .doFinal(in.rest());
    } catch (GeneralSecurityException e) {
      throw ByteReader.unreadable("was changed, or copied from another record: " + e.getMessage());
    }
  }

  private static byte[] idOf(SecretKey key) {
    return Arrays.copyOf(new Digest().add("key-id").add(key.getEncoded()).finish(), ID_BYTES);
  }

  private static Cipher cipher(int mode, SecretKey key, byte[] nonce, byte[] binding)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, nonce));
    cipher.updateAAD(binding);
    return cipher;
  }
}

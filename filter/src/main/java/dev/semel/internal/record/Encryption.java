package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.internal.Digest;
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

  private final SecureRandom random = new SecureRandom();
  private final List<NamedKey> keys;

  Encryption(List<SecretKey> secrets) {
    keys = secrets.stream().map(key -> new NamedKey(idOf(key), key)).toList();
  }

  boolean isOn() {
    return !keys.isEmpty();
  }

  byte[] seal(byte[] plain, byte[] binding) {
    NamedKey first = keys.get(0);
    var nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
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

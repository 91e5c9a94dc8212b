package dev.semel.internal.http;

import dev.semel.internal.Digest;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.run.Policy.KeySource;
import dev.semel.internal.settings.PathPattern;
import java.util.ArrayList;
import java.util.List;

/**
 * A request's key.
 *
 * @param text as the handler sees it
 * @param parts as the record's name is derived from it
 */
public record Key(KeySource source, String text, List<String> parts) {

  /** The space is empty for the keys that all routes have in common. */
  public static Key ofHeader(String space, String key) {
    return new Key(
        KeySource.CHOSEN,
        key,
        space.isEmpty() ? List.of("header", key) : List.of("space", space, key));
  }

  /** A field such as {@code id} means another thing on another route, so the route counts. */
  public static Key ofFields(String method, String path, List<String> values) {
    List<String> parts =
        new ArrayList<>(List.of("fields", method, String.join("/", PathPattern.split(path))));
    parts.addAll(values);
    return new Key(KeySource.FIELDS, String.join(",", values), parts);
  }

  /** The fingerprint already holds the method and the path. */
  static Key ofHash(Fingerprint fingerprint) {
    String hash = Digest.base64(fingerprint.bytes());
    return new Key(KeySource.HASH, hash, List.of("hash", hash));
  }
}

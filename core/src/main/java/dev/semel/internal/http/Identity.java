package dev.semel.internal.http;

import dev.semel.internal.Digest;
import dev.semel.internal.record.Keys;
import dev.semel.store.RecordId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Whom a key belongs to: a kind of name, the name, and then the tenant. Records are named after it.
 */
public record Identity(List<String> parts) {
  public static final Identity ANONYMOUS = new Identity(List.of("anonymous", ""));
  public static final Identity GLOBAL = new Identity(List.of("global", ""));

  public static Identity named(String name) {
    return new Identity(List.of("name", name));
  }

  /** Keeps only a digest of the headers, as they are credentials. */
  public static Identity withHeaders(Map<String, String> headers) {
    var digest = new Digest();
    var sorted = new TreeMap<String, String>();
    headers.forEach((name, value) -> sorted.put(name.toLowerCase(Locale.ROOT), value));
    sorted.forEach((name, value) -> digest.add(name).add(value));
    return new Identity(List.of("headers", Digest.base64(digest.finish())));
  }

  public Identity inTenant(String... values) {
    return new Identity(Stream.concat(parts.stream(), Stream.of(values)).toList());
  }

  public RecordId recordOf(String namespace, Key key) {
    return Keys.id(namespace, parts, key.parts());
  }

  boolean isAnonymous() {
    return parts.get(0).equals("anonymous");
  }

  boolean isGlobal() {
    return parts.get(0).equals("global");
  }

  /** Another kind of name, in the same tenant. */
  Identity narrowedTo(String kind, String name) {
    return new Identity(Stream.concat(Stream.of(kind, name), parts.stream().skip(2)).toList());
  }

  /** Those of this caller's requests that have these marks. */
  Identity marked(List<String> marks) {
    return narrowedTo("marks", Digest.base64(new Digest().add(parts).add(marks).finish()));
  }
}

package dev.semel.servlet;

import dev.semel.internal.Digest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Whom a key belongs to. Two callers never share a key, or see each other's responses. */
public final class Caller {
  private final String kind;
  private final String identity;
  private final List<String> tenant;

  private Caller(String kind, String identity, List<String> tenant) {
    this.kind = kind;
    this.identity = identity;
    this.tenant = tenant;
  }

  /**
   * The caller whose principal has this name.
   *
   * @throws IllegalArgumentException if the name is blank, which would merge callers
   */
  public static Caller named(String name) {
    if (name.isBlank()) {
      throw new IllegalArgumentException(
          "A caller's name is blank. Use Caller.anonymous() for nobody.");
    }
    return new Caller("name", name, List.of());
  }

  /** The caller with no principal who sends these {@code scope-headers}, by name and value. */
  public static Caller withHeaders(Map<String, String> headers) {
    var digest = new Digest();
    var sorted = new TreeMap<String, String>();
    headers.forEach((name, value) -> sorted.put(name.toLowerCase(Locale.ROOT), value));
    sorted.forEach((name, value) -> digest.add(name).add(value));
    return new Caller("headers", Digest.base64(digest.finish()), List.of());
  }

  /** Everybody who is not identified. */
  public static Caller anonymous() {
    return new Caller("anonymous", "", List.of());
  }

  /** Everybody, as on a route with {@code scope=global}. */
  public static Caller global() {
    return new Caller("global", "", List.of());
  }

  /** This caller within a tenant: the values of the {@code tenant-headers}, in their order. */
  public Caller inTenant(String... values) {
    return new Caller(kind, identity, Stream.concat(tenant.stream(), Stream.of(values)).toList());
  }

  /** What tells this caller from others, as the names of its records are derived from it. */
  public List<String> identity() {
    List<String> parts = new ArrayList<>(List.of(kind, identity));
    parts.addAll(tenant);
    return Collections.unmodifiableList(parts);
  }
}

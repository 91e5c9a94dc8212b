package dev.semel.servlet;

import dev.semel.internal.http.Identity;
import java.util.List;
import java.util.Map;

/** Whom a key belongs to. Two callers never share a key, or see each other's responses. */
public final class Caller {
  private final Identity identity;

  private Caller(Identity identity) {
    this.identity = identity;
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
    return new Caller(Identity.named(name));
  }

  /** The caller with no principal who sends these {@code scope-headers}, by name and value. */
  public static Caller withHeaders(Map<String, String> headers) {
    return new Caller(Identity.withHeaders(headers));
  }

  /** Everybody who is not identified. */
  public static Caller anonymous() {
    return new Caller(Identity.ANONYMOUS);
  }

  /** Everybody, as on a route with {@code scope=global}. */
  public static Caller global() {
    return new Caller(Identity.GLOBAL);
  }

  /** This caller within a tenant: the values of the {@code tenant-headers}, in their order. */
  public Caller inTenant(String... values) {
    return new Caller(identity.inTenant(values));
  }

  /** What tells this caller from others, as the names of its records are derived from it. */
  public List<String> identity() {
    return identity.parts();
  }
}

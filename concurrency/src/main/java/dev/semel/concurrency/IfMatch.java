package dev.semel.concurrency;

import dev.semel.concurrency.internal.Refusals;
import dev.semel.concurrency.internal.Versions;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * A request's {@code If-Match} condition, by RFC 9110. Immutable.
 *
 * <p>Give it to the write, as to {@link VersionedTable#update(Connection, Object, IfMatch, Map)}.
 * To compare first and write later is the very race that it is meant to stop.
 */
public final class IfMatch {
  private final EntityTags tags;
  private final boolean acceptsRewritten;

  private IfMatch(EntityTags tags, boolean acceptsRewritten) {
    this.tags = tags;
    this.acceptsRewritten = acceptsRewritten;
  }

  /**
   * The condition of a request that must have one.
   *
   * @throws RefusalException 428 if the header is absent, and 400 if it is malformed
   */
  public static IfMatch required(HttpServletRequest request) {
    if (request.getHeader("If-Match") == null) {
      throw Refusals.preconditionRequired();
    }
    return optional(request);
  }

  /**
   * The condition of a request that may have none, and then matches any version.
   *
   * @throws RefusalException 400 if the header is malformed
   */
  public static IfMatch optional(HttpServletRequest request) {
    List<String> lines = Collections.list(request.getHeaders("If-Match"));
    return parse(lines.isEmpty() ? "*" : String.join(",", lines));
  }

  /**
   * The condition in a header's value, such as {@code "7"}, {@code "7", "8"} or {@code *}.
   *
   * @throws RefusalException 400 if it is malformed
   */
  public static IfMatch parse(String header) {
    return new IfMatch(EntityTags.parse(header), false);
  }

  /**
   * A version as a strong entity tag. A {@code Timestamp}, {@code Date} or {@code Calendar} is
   * written as its instant, a byte array in hexadecimal, and anything else as it prints.
   *
   * @throws IllegalArgumentException unless it is visible ASCII with no double quote
   */
  public static String etag(Object version) {
    String text = Versions.text(version);
    if (!text.matches("[!#-~]*")) {
      throw new IllegalArgumentException("A version must be visible ASCII, with no double quote");
    }
    return "\"" + text + "\"";
  }

  /**
   * This condition, but {@code W/"7"} and {@code "7-gzip"}, which compressing proxies make of
   * {@code "7"}, match too.
   */
  public IfMatch acceptingRewrittenTags() {
    return new IfMatch(tags, true);
  }

  /**
   * Checks a version from within an atomic write: a compare-and-set, a lock, or an update that is
   * itself conditional on this version.
   *
   * @throws RefusalException 412, with the current tag, unless the version matches
   */
  public void requireMatch(Object currentVersion) {
    String current = Versions.text(currentVersion);
    if (!matchesAny() && !versions().contains(current)) {
      throw failure(current);
    }
  }

  boolean matchesAny() {
    return tags.any();
  }

  Set<String> versions() {
    return acceptsRewritten ? tags.withOriginals() : tags.strong();
  }

  RefusalException failure(String currentVersion) {
    return Refusals.preconditionFailed(
        etag(currentVersion), !acceptsRewritten && tags.withOriginals().contains(currentVersion));
  }
}

package dev.semel.concurrency;

/**
 * A value and the version at which it was read or written.
 *
 * @param <T> the type of the value
 * @param value the value
 * @param version the text of the version, without quotes
 */
public record Versioned<T>(T value, String version) {
  /** The version as a strong entity tag, for the {@code ETag} header. */
  public String etag() {
    return IfMatch.etag(version);
  }
}

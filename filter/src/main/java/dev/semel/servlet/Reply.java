package dev.semel.servlet;

import dev.semel.internal.http.StoredResponse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The response that a reconciler or an operator gives in place of a lost one. Immutable. */
public final class Reply {
  private final int status;
  private final List<Map.Entry<String, String>> headers;
  private final @Nullable String contentType;
  private final byte[] body;

  private Reply(
      int status,
      List<Map.Entry<String, String>> headers,
      @Nullable String contentType,
      byte[] body) {
    this.status = status;
    this.headers = headers;
    this.contentType = contentType;
    this.body = body;
  }

  /**
   * A reply with no headers and no body.
   *
   * @throws IllegalArgumentException unless the status is from 200 to 599
   */
  public static Reply of(int status) {
    if (status < 200 || status > 599) {
      throw new IllegalArgumentException("A reply's status is from 200 to 599, not " + status);
    }
    return new Reply(status, List.of(), null, new byte[0]);
  }

  /**
   * This reply with one more header.
   *
   * @throws IllegalArgumentException if it holds a line end, or is one that is never stored
   */
  public Reply withHeader(String name, String value) {
    if (!StoredResponse.keepsHeader(name)
        || (name + value).chars().anyMatch(c -> c == '\r' || c == '\n')) {
      throw new IllegalArgumentException(
          "A reply cannot hold cookies, dates, framing headers or line ends. Give the content type"
              + " to withBody.");
    }
    return new Reply(
        status,
        Stream.concat(headers.stream(), Stream.of(Map.entry(name, value))).toList(),
        contentType,
        body);
  }

  /** This reply with a body. */
  public Reply withBody(String contentType, byte[] body) {
    return new Reply(status, headers, contentType, body.clone());
  }

  /** The HTTP status. */
  public int status() {
    return status;
  }

  /** The names and values of the headers, in their order. */
  public List<Map.Entry<String, String>> headers() {
    return headers;
  }

  /** The type of the body, if there is one. */
  public Optional<String> contentType() {
    return Optional.ofNullable(contentType);
  }

  /** A copy of the body. */
  public byte[] body() {
    return body.clone();
  }
}

package dev.semel.servlet;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The response that a reconciler or an operator gives in place of a lost one. Immutable. */
public final class Reply {
  private final int status;
  private final List<StoredResponse.Header> headers;
  private final @Nullable String contentType;
  private final byte[] body;

  private Reply(
      int status, List<StoredResponse.Header> headers, @Nullable String contentType, byte[] body) {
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
    if (!HeaderLog.isStored(name) || (name + value).chars().anyMatch(c -> c == '\r' || c == '\n')) {
      throw new IllegalArgumentException(
          "A reply cannot hold cookies, dates, framing headers or line ends. Give the content type"
              + " to withBody.");
    }
    var header = new StoredResponse.Header(name, value, false);
    return new Reply(
        status, Stream.concat(headers.stream(), Stream.of(header)).toList(), contentType, body);
  }

  /** This reply with a body. */
  public Reply withBody(String contentType, byte[] body) {
    return new Reply(status, headers, contentType, body.clone());
  }

  StoredResponse stored() {
    return new StoredResponse(
        status, contentType, null, headers, body, false, List.of(), Ending.PLAIN);
  }
}

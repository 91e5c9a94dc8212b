package dev.semel.servlet;

import java.util.Map;

/** A refusal, with the members of its RFC 9457 document. None repeats a client's text. */
public final class Problem {
  private final int status;
  private final String code;
  private final String title;
  private final String detail;
  private final Map<String, Object> extensions;

  private Problem(
      int status, String code, String title, String detail, Map<String, Object> extensions) {
    this.status = status;
    this.code = code;
    this.title = title;
    this.detail = detail;
    this.extensions = extensions;
  }

  /** Makes a problem, for instance to test a {@link ProblemWriter} with. */
  public static Problem of(
      int status, String code, String title, String detail, Map<String, Object> extensions) {
    return new Problem(status, code, title, detail, Map.copyOf(extensions));
  }

  /** A URI for this kind of problem, such as {@code urn:semel:problem:key-reused}. */
  public String type() {
    return "urn:semel:problem:" + code;
  }

  /** The HTTP status. */
  public int status() {
    return status;
  }

  /** The name that clients act on, such as {@code key-reused}. */
  public String code() {
    return code;
  }

  /** A few words on this kind of problem. */
  public String title() {
    return title;
  }

  /** What happened, and what to do next. */
  public String detail() {
    return detail;
  }

  /** Further members, as text or numbers: {@code reference} and {@code originalStatus}. */
  public Map<String, Object> extensions() {
    return extensions;
  }
}

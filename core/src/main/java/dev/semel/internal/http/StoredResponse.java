package dev.semel.internal.http;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A response as the calls that make it again. A container then treats a replay as it treated the
 * first response, and outer filters add what is theirs afresh.
 *
 * @param lengthDeclared whether the handler set {@code Content-Length} itself
 */
public record StoredResponse(
    int status,
    @Nullable String contentType,
    @Nullable String locale,
    List<Header> headers,
    byte[] body,
    boolean lengthDeclared,
    List<Header> trailers,
    Ending ending) {

  /** These belong to one connection or one moment, or are kept apart from the other headers. */
  private static final Set<String> NOT_STORED =
      Set.of(
          "set-cookie",
          "set-cookie2",
          "date",
          "connection",
          "keep-alive",
          "proxy-authenticate",
          "proxy-authorization",
          "proxy-connection",
          "te",
          "transfer-encoding",
          "upgrade",
          "content-length",
          "content-type");

  private static final Pattern ABOUT_ONE_RESPONSE =
      Pattern.compile(
          "(?i)content-(?!security).*|etag|last-modified|location|retry-after|www-authenticate|allow");

  /** A call to {@code setHeader} if it replaces, and else to {@code addHeader}. */
  public record Header(String name, @Nullable String value, boolean replaces) {}

  /** One that an operator or a reconciler gives in place of a lost one. */
  public static StoredResponse plain(
      int status,
      List<Map.Entry<String, String>> fields,
      @Nullable String contentType,
      byte[] body) {
    List<Header> headers =
        fields.stream().map(field -> new Header(field.getKey(), field.getValue(), false)).toList();
    return new StoredResponse(
        status, contentType, null, headers, body, false, List.of(), Ending.PLAIN);
  }

  static StoredResponse of(ProblemDetails problem) {
    try {
      return plain(problem.status(), List.of(), ProblemDetails.MEDIA_TYPE, problem.toJson());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A call to {@code sendError}. */
  static StoredResponse error(int status) {
    return error(status, null);
  }

  /** An error whose page is rendered afresh for each replay. */
  public static StoredResponse error(int status, @Nullable String message) {
    return new StoredResponse(
        status,
        null,
        null,
        List.of(),
        new byte[0],
        false,
        List.of(),
        new Ending(Ending.Kind.ERROR, message));
  }

  /**
   * This response for a request whose own CORS headers are already set. Those that the first
   * request was given belong to its origin.
   */
  public StoredResponse forOrigin(Function<String, Collection<String>> ownHeaders) {
    boolean allowed = !ownHeaders.apply("Access-Control-Allow-Origin").isEmpty();
    List<Header> kept =
        headers.stream()
            .filter(
                header -> {
                  String name = header.name().toLowerCase(Locale.ROOT);
                  boolean isCors = name.startsWith("access-control-");
                  boolean ofFirstOrigin =
                      isCors && (!allowed || name.matches(".*-allow-(origin|credentials)"));
                  boolean repeated =
                      (isCors || name.equals("vary"))
                          && !header.replaces()
                          && ownHeaders.apply(name).contains(header.value());
                  return !ofFirstOrigin && !repeated;
                })
            .toList();
    return new StoredResponse(
        status, contentType, locale, kept, body, lengthDeclared, trailers, ending);
  }

  StoredResponse without(String header) {
    List<Header> kept =
        headers.stream().filter(call -> !call.name().equalsIgnoreCase(header)).toList();
    return new StoredResponse(
        status, contentType, locale, kept, body, lengthDeclared, trailers, ending);
  }

  /** What is left when the response cannot be kept: its status and its location. */
  StoredResponse summary() {
    String location = ending.isRedirect() ? ending.text() : header("Location");
    List<Header> kept =
        location == null ? List.of() : List.of(new Header("Location", location, true));
    return new StoredResponse(
        status, null, null, kept, new byte[0], false, List.of(), Ending.PLAIN);
  }

  @Nullable String header(String name) {
    for (Header header : headers) {
      if (header.name().equalsIgnoreCase(name) && header.value() != null) {
        return header.value();
      }
    }
    return null;
  }

  public static boolean forbidsBody(int status) {
    return status == 204 || status == 205 || status == 304;
  }

  /** Whether a header stays when a problem takes the place of its response. */
  public static boolean outlivesReplacement(String name) {
    return !ABOUT_ONE_RESPONSE.matcher(name).matches();
  }

  /** Whether a header of that name is among those that a replay repeats. */
  public static boolean keepsHeader(String name) {
    return !NOT_STORED.contains(name.toLowerCase(Locale.ROOT));
  }
}

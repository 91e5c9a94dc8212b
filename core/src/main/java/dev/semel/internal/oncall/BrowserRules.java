package dev.semel.internal.oncall;

import static java.util.Objects.requireNonNullElse;

import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What one request to the page or the API needs because it may come from a browser.
 *
 * @param name the last segment of the path under which they are served
 * @param rest the path below that, which is empty or starts with a slash
 */
public record BrowserRules(
    String method, String name, String rest, Function<String, @Nullable String> headers) {
  /** For every response of the endpoint. */
  public static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src"
              + " data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
              + " require-trusted-types-for 'script'",
          "X-Content-Type-Options",
          "nosniff",
          "Cache-Control",
          "no-store");

  public static final String PAGE = "page/index.html";

  /**
   * A change is taken only as JSON or as DELETE, and browsers ask before they send either to
   * another origin. But an application's own CORS filter may say yes to all, and a filter for
   * {@code _method} turns a form into a DELETE.
   */
  public boolean isCrossSiteChange() {
    if (method.equals("GET") || method.equals("HEAD") || method.equals("OPTIONS")) {
      return false;
    }
    // Browsers send this only over HTTPS and to localhost.
    String site = header("Sec-Fetch-Site");
    if (!site.isEmpty()) {
      return !site.equals("same-origin") && !site.equals("none");
    }
    String origin = header("Origin").replaceFirst("^https?://", "");
    return !origin.isEmpty()
        && !origin.equals(header("Host"))
        && !origin.equals(header("X-Forwarded-Host"));
  }

  /**
   * Actuator reads no body of a DELETE, so a version in one would be lost. {@code {}} says nothing.
   */
  public boolean hasUnreadBody() {
    return method.equals("DELETE")
        && !(header("Content-Length").matches("[012]?") && header("Transfer-Encoding").isEmpty());
  }

  /**
   * Sends a person on to the page, by a relative URL, which holds behind a proxy. Null if the
   * request is for the API.
   */
  public @Nullable Response redirect(@Nullable String query) {
    if (!method.equals("GET")) {
      return null;
    }
    // Spring Security adds this word after a sign-in.
    boolean hasQuery = query != null && !query.isEmpty() && !query.equals("continue");
    boolean wantsPage = !hasQuery && isPerson();
    return switch (rest) {
      case "" -> wantsPage ? Response.redirect(name + "/" + PAGE) : null;
      case "/" ->
          Response.redirect(wantsPage ? PAGE : "../" + name + (hasQuery ? "?" + query : ""));
      case "/page" -> Response.redirect(PAGE);
      case "/page/" -> Response.redirect("index.html");
      default -> null;
    };
  }

  /** Sends whoever has opened the root of a port that is only for operators on to this path. */
  public static Response fromRoot(String path) {
    return Response.redirect(path.substring(1));
  }

  /** Java's own URL client also puts HTML first, but names no XHTML. */
  private boolean isPerson() {
    String accept = header("Accept");
    return accept.equals("text/html") || accept.contains("application/xhtml+xml");
  }

  String header(String header) {
    return requireNonNullElse(headers.apply(header), "").strip().toLowerCase(Locale.ROOT);
  }
}

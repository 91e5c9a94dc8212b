package dev.semel.spring.internal.operators;

import static java.util.Objects.requireNonNullElse;

import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.CorsEndpointProperties;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/**
 * What the endpoint needs in a browser. An Actuator operation can neither read headers nor set
 * them, so each web stack has a guard that applies these rules before it.
 */
public final class BrowserRules implements SmartInitializingSingleton {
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

  /** The summary's response gives the page Spring Security's token, and the header it goes in. */
  public static final String CSRF_HEADER = "Semel-Csrf-Header";

  public static final String CSRF_TOKEN = "Semel-Csrf-Token";

  private final ObjectProvider<PathMappedEndpoints> endpoints;
  private final Environment environment;
  private volatile @Nullable PathPattern paths;
  private final boolean actuatorChecksOrigins;

  BrowserRules(ObjectProvider<PathMappedEndpoints> endpoints, Environment environment) {
    this.endpoints = endpoints;
    this.environment = environment;
    // With a separate management port, the bean of these properties is out of reach.
    actuatorChecksOrigins =
        Binder.get(environment)
                .bindOrCreate("management.endpoints.web.cors", CorsEndpointProperties.class)
                .toCorsConfiguration()
            != null;
  }

  @Override
  public void afterSingletonsInstantiated() {
    endpoints.ifAvailable(
        all -> {
          String root = all.getPath(RecordsEndpoint.ID);
          paths = root == null ? null : PathPatternParser.defaultInstance.parse(root + "/{*rest}");
        });
  }

  /** The endpoint's request with this path within the application, or null if it is another's. */
  public @Nullable Request find(
      String method, PathContainer path, int port, Function<String, @Nullable String> headers) {
    PathPattern.PathMatchInfo match = paths == null ? null : paths.matchAndExtract(path);
    if (match == null) {
      return null;
    }
    // Under an empty base path, the application's own port may have a route of the same name.
    int main = environment.getProperty("local.server.port", Integer.class, 0);
    int management = environment.getProperty("local.management.port", Integer.class, main);
    return port == main && management != main
        ? null
        : new Request(
            method, path.value(), match.getUriVariables().getOrDefault("rest", ""), headers);
  }

  /** One request to the endpoint. */
  public final class Request {
    private final String method;
    private final String path;
    private final String rest;
    private final Function<String, @Nullable String> headers;

    private Request(
        String method, String path, String rest, Function<String, @Nullable String> headers) {
      this.method = method;
      this.path = path;
      this.rest = rest;
      this.headers = headers;
    }

    /**
     * Actuator takes a change only as JSON or as DELETE, and browsers ask before they send either
     * to another origin. But an application's own CORS filter may say yes to all, and a filter for
     * {@code _method} turns a form into a DELETE.
     */
    public boolean isCrossSiteChange() {
      if (!(method.equals("POST") || method.equals("DELETE"))
          || (actuatorChecksOrigins && !header("Origin").isEmpty())) {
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
     * Where to send a person who has opened the endpoint, as a relative URL, which holds behind a
     * proxy. Null for a program: Java's own URL client also puts HTML first, but names no XHTML.
     */
    public @Nullable String pageLocation(@Nullable String query) {
      if (!method.equals("GET")) {
        return null;
      }
      String page = PageFiles.FOLDER + "/" + PageFiles.INDEX;
      String accept = header("Accept");
      if (rest.equals("/" + PageFiles.FOLDER)) {
        return page;
      }
      // Spring Security adds this word after a sign-in.
      boolean hasQuery = query != null && !query.equals("continue");
      return rest.isEmpty()
              && !hasQuery
              && (accept.equals("text/html") || accept.contains("application/xhtml+xml"))
          ? path.substring(path.lastIndexOf('/') + 1) + "/" + page
          : null;
    }

    /** Only the summary does, since making a token may start a session. */
    public boolean wantsCsrfToken() {
      return rest.equals("/" + RecordsWebEndpoint.SUMMARY);
    }

    private String header(String name) {
      return requireNonNullElse(headers.apply(name), "").strip().toLowerCase(Locale.ROOT);
    }
  }
}

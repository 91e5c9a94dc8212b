package dev.semel.spring.internal.operators;

import dev.semel.internal.oncall.BrowserRules;
import dev.semel.internal.oncall.OnCallApi;
import dev.semel.internal.oncall.Response;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.CorsEndpointProperties;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.http.server.PathContainer;

/**
 * Finds the endpoint's requests. An Actuator operation can neither read headers nor set them, so
 * each web stack has a guard that applies the {@link BrowserRules} before it.
 */
public final class EndpointRequests implements SmartInitializingSingleton {
  /** The summary's response gives the page Spring Security's token, and the header it goes in. */
  public static final String CSRF_HEADER = "Semel-Csrf-Header";

  public static final String CSRF_TOKEN = "Semel-Csrf-Token";

  private static final Response CROSS_SITE =
      Response.refusal(
          403,
          "A page of another origin may not change records. To allow one, list it in"
              + " management.endpoints.web.cors.allowed-origins.");

  private final ObjectProvider<PathMappedEndpoints> endpoints;
  private final Environment environment;
  private final boolean actuatorChecksOrigins;
  private volatile @Nullable String root;

  /**
   * One request to the endpoint.
   *
   * @param early what it gets without reaching an operation, if anything
   * @param wantsCsrfToken true only for the summary, since making a token may start a session
   */
  public record Found(@Nullable Response early, boolean wantsCsrfToken) {}

  EndpointRequests(ObjectProvider<PathMappedEndpoints> endpoints, Environment environment) {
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
    endpoints.ifAvailable(all -> root = all.getPath(RecordsEndpoint.ID));
  }

  /** The endpoint's request with this path within the application, or null if it is another's. */
  public @Nullable Found find(
      String method,
      PathContainer within,
      @Nullable String query,
      int port,
      Function<String, @Nullable String> headers) {
    String base = root;
    String path = decoded(within);
    boolean isBelow = base != null && (path.equals(base) || path.startsWith(base + "/"));
    if (base == null || !(isBelow || path.equals("/"))) {
      return null;
    }
    int main = environment.getProperty("local.server.port", Integer.class, 0);
    boolean hasOwnPort =
        environment.getProperty("local.management.port", Integer.class, main) != main;
    // Under an empty base path, the application's own port may have a route of the same name.
    if (hasOwnPort && port == main) {
      return null;
    }
    if (!isBelow) {
      return hasOwnPort && method.equals("GET") && base.lastIndexOf('/') > 0
          ? new Found(BrowserRules.fromRoot(base), false)
          : null;
    }
    var rules =
        new BrowserRules(
            method,
            base.substring(base.lastIndexOf('/') + 1),
            path.substring(base.length()),
            headers);
    boolean refused =
        rules.isCrossSiteChange() && !(actuatorChecksOrigins && headers.apply("Origin") != null);
    return new Found(
        refused
            ? CROSS_SITE
            : rules.hasUnreadBody() ? Response.BODY_OF_DELETE : rules.redirect(query),
        rules.rest().equals("/" + OnCallApi.SUMMARY));
  }

  /** As Spring matches it, so that no other spelling reaches the endpoint unseen. */
  private static String decoded(PathContainer path) {
    var text = new StringBuilder();
    path.elements()
        .forEach(
            element ->
                text.append(
                    element instanceof PathContainer.PathSegment segment
                        ? segment.valueToMatch()
                        : element.value()));
    return text.toString();
  }
}

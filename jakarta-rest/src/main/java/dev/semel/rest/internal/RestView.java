package dev.semel.rest.internal;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.http.Identity;
import dev.semel.internal.http.RequestView;
import dev.semel.rest.RestCallerResolver;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.SecurityContext;
import java.security.Principal;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A Jakarta REST request as the HTTP rules see it. */
record RestView(
    ContainerRequestContext request, Supplier<Wire> wire, @Nullable RestCallerResolver resolver)
    implements RequestView {
  private static final Pattern PARAMETERS = Pattern.compile(";[^/]*");

  @Override
  public String method() {
    return request.getMethod();
  }

  @Override
  public String uri() {
    return wire.get().uri();
  }

  @Override
  public String contextPath() {
    String base = wire.get().basePath();
    return base.endsWith("/") ? base.substring(0, base.length() - 1) : base;
  }

  /** Matrix parameters play no part in routing. */
  @Override
  public String path() {
    String path = PARAMETERS.matcher(request.getUriInfo().getPath()).replaceAll("");
    return path.startsWith("/") ? path : "/" + path;
  }

  @Override
  public @Nullable String query() {
    return wire.get().query();
  }

  @Override
  public Collection<String> headerNames() {
    return request.getHeaders().keySet();
  }

  @Override
  public List<String> headerLines(String name) {
    return requireNonNullElse(request.getHeaders().get(name), List.of());
  }

  @Override
  public @Nullable Principal principal() {
    SecurityContext security = request.getSecurityContext();
    return security == null ? null : security.getUserPrincipal();
  }

  @Override
  public @Nullable Identity resolvedCaller() {
    return resolver == null ? null : new Identity(resolver.resolve(request).identity());
  }

  @Override
  public @Nullable String sessionId() {
    return wire.get().sessionId();
  }

  @Override
  public String remoteAddress() {
    return wire.get().remoteAddress();
  }

  @Override
  public String host() {
    return wire.get().host();
  }
}

package dev.semel.spring.internal.webflux;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.http.Identity;
import dev.semel.internal.http.RequestView;
import dev.semel.internal.http.Route;
import dev.semel.spring.internal.ClassPath;
import dev.semel.spring.reactive.ReactiveCallerResolver;
import java.net.InetSocketAddress;
import java.security.Principal;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpCookie;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.core.Authentication;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.session.CookieWebSessionIdResolver;
import org.springframework.web.server.session.WebSessionIdResolver;
import reactor.core.publisher.Mono;

/**
 * A WebFlux request as the HTTP rules see it. Each value is what a servlet container would give for
 * the same request, so that both stacks name and compare a record alike.
 *
 * @param principal null until {@link #of} has found the caller, as is the resolved one
 */
record ExchangeView(
    ServerWebExchange exchange,
    Server server,
    @Nullable Principal principal,
    @Nullable Identity resolvedCaller)
    implements RequestView {
  private static final boolean HAS_SECURITY =
      ClassPath.has("org.springframework.security.core.Authentication");

  /** What all requests of an application have in common. */
  record Server(String basePath, WebSessionIdResolver sessions) {
    static Server of(ApplicationContext context) {
      return new Server(
          "/" + context.getEnvironment().getProperty("spring.webflux.base-path", "").strip() + "/",
          context
              .getBeanProvider(WebSessionIdResolver.class)
              .getIfUnique(CookieWebSessionIdResolver::new));
    }
  }

  /** For everything but finding the caller. */
  ExchangeView(ServerWebExchange exchange, Server server) {
    this(exchange, server, null, null);
  }

  /** A view that knows the caller. */
  static Mono<ExchangeView> of(
      ServerWebExchange exchange,
      Server server,
      Route route,
      @Nullable ReactiveCallerResolver resolver) {
    if (!route.hasCallers()) {
      return Mono.just(new ExchangeView(exchange, server));
    }
    if (resolver != null) {
      return resolver
          .resolve(exchange)
          .switchIfEmpty(
              Mono.error(
                  () ->
                      new IllegalStateException(
                          "The ReactiveCallerResolver gave no caller. Give Caller.anonymous() for"
                              + " nobody.")))
          .map(caller -> new ExchangeView(exchange, server, null, new Identity(caller.identity())));
    }
    return exchange
        .getPrincipal()
        .filter(found -> !HAS_SECURITY || Security.isSignedIn(found))
        .map(found -> new ExchangeView(exchange, server, found, null))
        .defaultIfEmpty(new ExchangeView(exchange, server));
  }

  @Override
  public String method() {
    return request().getMethod().name();
  }

  @Override
  public String uri() {
    return request().getPath().value();
  }

  /** Not the request's own, which a forwarding header can change from one try to the next. */
  @Override
  public String contextPath() {
    return server.basePath();
  }

  /** An encoded slash stays encoded, since WebFlux routes it as a part of its segment. */
  @Override
  public String path() {
    var path = new StringBuilder();
    for (PathContainer.Element element : request().getPath().pathWithinApplication().elements()) {
      path.append(
          element instanceof PathContainer.PathSegment segment
              ? segment.valueToMatch().replace("/", "%2F")
              : element.value());
    }
    return path.toString();
  }

  @Override
  public @Nullable String query() {
    return request().getURI().getRawQuery();
  }

  @Override
  public Collection<String> headerNames() {
    return Headers.copyOf(request().getHeaders()).stream().map(Headers.Field::name).toList();
  }

  @Override
  public List<String> headerLines(String name) {
    return Headers.lines(request().getHeaders(), name);
  }

  /** A servlet container's session counts too, as it does on the servlet nodes beside this one. */
  @Override
  public @Nullable String sessionId() {
    List<String> own = server.sessions().resolveSessionIds(exchange);
    if (!own.isEmpty()) {
      return own.get(0);
    }
    HttpCookie servlet = request().getCookies().getFirst("JSESSIONID");
    return servlet == null ? null : servlet.getValue();
  }

  @Override
  public String remoteAddress() {
    InetSocketAddress remote = request().getRemoteAddress();
    if (remote == null) {
      return "";
    }
    return remote.isUnresolved() ? remote.getHostString() : remote.getAddress().getHostAddress();
  }

  @Override
  public String host() {
    return requireNonNullElse(request().getURI().getHost(), "");
  }

  private ServerHttpRequest request() {
    return exchange.getRequest();
  }

  /** Apart, so that it is loaded only if Spring Security is there. */
  private static final class Security {
    /** On WebFlux the anonymous token is a principal, with one name for everybody. */
    static boolean isSignedIn(Principal principal) {
      return !(principal instanceof Authentication token)
          || new AuthenticationTrustResolverImpl().isAuthenticated(token);
    }

    private Security() {}
  }
}

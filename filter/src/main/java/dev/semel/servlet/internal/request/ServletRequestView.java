package dev.semel.servlet.internal.request;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.http.Identity;
import dev.semel.internal.http.RequestView;
import dev.semel.servlet.CallerResolver;
import jakarta.servlet.http.HttpServletRequest;
import java.security.Principal;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A servlet request as the HTTP rules see it. */
public record ServletRequestView(HttpServletRequest request, @Nullable CallerResolver resolver)
    implements RequestView {
  /** For everything but finding the caller. */
  public ServletRequestView(HttpServletRequest request) {
    this(request, null);
  }

  @Override
  public String method() {
    return request.getMethod();
  }

  @Override
  public String uri() {
    return request.getRequestURI();
  }

  @Override
  public String contextPath() {
    return request.getServletContext().getContextPath();
  }

  @Override
  public String path() {
    String rest = request.getPathInfo();
    return rest == null ? request.getServletPath() : request.getServletPath() + rest;
  }

  @Override
  public @Nullable String query() {
    return request.getQueryString();
  }

  @Override
  public Collection<String> headerNames() {
    return Collections.list(request.getHeaderNames());
  }

  /** Asks for one value first, since wrappers that add a header often override only that. */
  @Override
  public List<String> headerLines(String name) {
    String first = request.getHeader(name);
    if (first == null) {
      return List.of();
    }
    List<String> all = Collections.list(request.getHeaders(name));
    return all.contains(first) ? all : List.of(first);
  }

  @Override
  public @Nullable Principal principal() {
    return request.getUserPrincipal();
  }

  @Override
  public @Nullable Identity resolvedCaller() {
    return resolver == null ? null : new Identity(resolver.resolve(request).identity());
  }

  @Override
  public @Nullable String sessionId() {
    return request.getRequestedSessionId();
  }

  @Override
  public String remoteAddress() {
    return request.getRemoteAddr();
  }

  @Override
  public String host() {
    return requireNonNullElse(request.getServerName(), "");
  }
}

package dev.semel.spring.internal.webmvc;

import dev.semel.internal.oncall.BrowserRules;
import dev.semel.internal.oncall.Response;
import dev.semel.spring.internal.operators.EndpointRequests;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.util.ServletRequestPathUtils;

/**
 * Applies the {@link BrowserRules} in Spring MVC. It is an interceptor because a separate
 * management port has none of the application's filters.
 */
final class MvcBrowserGuard implements HandlerInterceptor, HandlerExceptionResolver, Ordered {
  private final EndpointRequests rules;

  MvcBrowserGuard(EndpointRequests rules) {
    this.rules = rules;
  }

  @Override
  public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler)
      throws IOException {
    EndpointRequests.Found own = find(request);
    if (own == null) {
      return true;
    }
    BrowserRules.HEADERS.forEach(response::setHeader);
    if (own.early() != null) {
      send(own.early(), response);
      return false;
    }
    // By name, as Spring Security may be absent.
    Object token = request.getAttribute("org.springframework.security.web.csrf.CsrfToken");
    if (token != null && own.wantsCsrfToken()) {
      response.setHeader(EndpointRequests.CSRF_HEADER, ((CsrfToken) token).getHeaderName());
      response.setHeader(EndpointRequests.CSRF_TOKEN, ((CsrfToken) token).getToken());
    }
    return true;
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception failure) {
    EndpointRequests.Found own = find(request);
    if (own == null) {
      return null;
    }
    // If no operation matches, as with nothing but HTML in Accept, no interceptor is asked.
    Response answer =
        failure instanceof HttpMessageNotReadableException ? Response.UNREADABLE_BODY : own.early();
    if (answer == null) {
      return null;
    }
    try {
      send(answer, response);
      return new ModelAndView();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Before an application's catch-all advice, which would answer 500. */
  @Override
  public int getOrder() {
    return -1;
  }

  private EndpointRequests.@Nullable Found find(HttpServletRequest request) {
    return ServletRequestPathUtils.hasParsedRequestPath(request)
        ? rules.find(
            request.getMethod(),
            ServletRequestPathUtils.getParsedRequestPath(request).pathWithinApplication(),
            request.getQueryString(),
            request.getLocalPort(),
            request::getHeader)
        : null;
  }

  private static void send(Response answer, HttpServletResponse response) throws IOException {
    response.setStatus(answer.status());
    if (answer.location() != null) {
      response.setHeader("Location", answer.location());
    }
    response.setContentType(answer.type());
    response.getOutputStream().write(answer.body());
  }
}

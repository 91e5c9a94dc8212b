package dev.semel.spring.internal.webmvc;

import dev.semel.spring.internal.operators.BrowserRules;
import dev.semel.spring.internal.operators.Refusal;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.HttpMediaTypeNotAcceptableException;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.util.ServletRequestPathUtils;

/**
 * Applies the {@link BrowserRules} in Spring MVC. It is an interceptor because a separate
 * management port has none of the application's filters.
 */
final class MvcBrowserGuard implements HandlerInterceptor, HandlerExceptionResolver, Ordered {
  private final BrowserRules rules;

  MvcBrowserGuard(BrowserRules rules) {
    this.rules = rules;
  }

  @Override
  public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler)
      throws IOException {
    BrowserRules.Request own = find(request);
    if (own == null) {
      return true;
    }
    BrowserRules.HEADERS.forEach(response::setHeader);
    if (own.isCrossSiteChange()) {
      send(Refusal.CROSS_SITE, response);
      return false;
    }
    if (sentToPage(own, request, response)) {
      return false;
    }
    // By name, as Spring Security may be absent.
    Object token = request.getAttribute("org.springframework.security.web.csrf.CsrfToken");
    if (token != null && own.wantsCsrfToken()) {
      response.setHeader(BrowserRules.CSRF_HEADER, ((CsrfToken) token).getHeaderName());
      response.setHeader(BrowserRules.CSRF_TOKEN, ((CsrfToken) token).getToken());
    }
    return true;
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception failure) {
    BrowserRules.Request own = find(request);
    if (own == null) {
      return null;
    }
    // With nothing but HTML in Accept, no operation matches, and so no interceptor is asked.
    if (failure instanceof HttpMediaTypeNotAcceptableException) {
      return sentToPage(own, request, response) ? new ModelAndView() : null;
    }
    if (!(failure instanceof HttpMessageNotReadableException)) {
      return null;
    }
    try {
      send(Refusal.UNREADABLE_BODY, response);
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

  private BrowserRules.@Nullable Request find(HttpServletRequest request) {
    return ServletRequestPathUtils.hasParsedRequestPath(request)
        ? rules.find(
            request.getMethod(),
            ServletRequestPathUtils.getParsedRequestPath(request).pathWithinApplication(),
            request.getLocalPort(),
            request::getHeader)
        : null;
  }

  private static boolean sentToPage(
      BrowserRules.Request own, HttpServletRequest request, HttpServletResponse response) {
    String page = own.pageLocation(request.getQueryString());
    if (page != null) {
      response.setStatus(HttpServletResponse.SC_FOUND);
      response.setHeader("Location", page);
    }
    return page != null;
  }

  private static void send(Refusal refusal, HttpServletResponse response) throws IOException {
    response.setStatus(refusal.status());
    response.setContentType(Refusal.TYPE);
    response.getOutputStream().write(refusal.body());
  }
}

package dev.semel.spring.internal.webmvc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.servlet.internal.Framework;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.util.PatternMatchUtils;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.servlet.HandlerInterceptor;

/**
 * Gives a replay or a refusal its CORS headers. Spring adds them behind Semel's filter, where such
 * an answer never comes, so this calls the very objects that would have done it.
 */
final class CorsAnswers {
  private final Handlers handlers;

  /** Each with its URL patterns, of which none means all. */
  private final Map<CorsFilter, List<String>> filters;

  CorsAnswers(Handlers handlers, ApplicationContext context, int ownOrder) {
    this.handlers = handlers;
    Map<CorsFilter, List<String>> behind = new LinkedHashMap<>();
    for (FilterRegistrationBean<?> registration :
        context.getBeansOfType(FilterRegistrationBean.class).values()) {
      if (registration.getFilter() instanceof CorsFilter filter
          && registration.isEnabled()
          && registration.getOrder() > ownOrder) {
        behind.put(filter, List.copyOf(registration.getUrlPatterns()));
      }
    }
    if (ownOrder < Ordered.LOWEST_PRECEDENCE) {
      // One that stands in front has marked the request, and does nothing a second time.
      context
          .getBeansOfType(CorsFilter.class)
          .values()
          .forEach(filter -> behind.putIfAbsent(filter, List.of()));
    }
    filters = behind;
  }

  Framework.Cors apply(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String path = request.getServletPath() + requireNonNullElse(request.getPathInfo(), "");
    List<CorsFilter> mapped =
        filters.keySet().stream()
            .filter(filter -> covers(requireNonNull(filters.get(filter)), path))
            .toList();
    try {
      for (CorsFilter filter : mapped) {
        var passed = new AtomicBoolean();
        filter.doFilter(request, response, (in, out) -> passed.set(true));
        if (!passed.get()) {
          return Framework.Cors.REJECTED;
        }
      }
      Handlers.Match match = handlers.find(request);
      for (HandlerInterceptor interceptor :
          match == null ? List.<HandlerInterceptor>of() : match.chain().getInterceptorList()) {
        if (interceptor instanceof CorsConfigurationSource) {
          return interceptor.preHandle(
                  request, response, requireNonNull(match).chain().getHandler())
              ? Framework.Cors.APPLIED
              : Framework.Cors.REJECTED;
        }
      }
      return mapped.isEmpty() ? Framework.Cors.NOT_CONFIGURED : Framework.Cors.APPLIED;
    } catch (IOException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException("The CORS check failed", e);
    }
  }

  private static boolean covers(List<String> patterns, String path) {
    return patterns.isEmpty()
        || patterns.stream()
            .anyMatch(
                pattern ->
                    PatternMatchUtils.simpleMatch(pattern, path) || pattern.equals(path + "/*"));
  }
}

package dev.semel.spring.internal.web;

import static java.util.Objects.requireNonNull;

import dev.semel.servlet.internal.Framework;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.servlet.HandlerInterceptor;

/**
 * Gives a replay or a refusal its CORS headers. Spring adds them behind Semel's filter, where such
 * an answer never comes, so this calls the very objects that would have done it.
 */
final class CorsAnswers {
  private final Handlers handlers;
  private final List<CorsFilter> filters;

  CorsAnswers(Handlers handlers, ApplicationContext context, int ownOrder) {
    this.handlers = handlers;
    List<CorsFilter> behind = new ArrayList<>();
    for (FilterRegistrationBean<?> registration :
        context.getBeansOfType(FilterRegistrationBean.class).values()) {
      if (registration.getFilter() instanceof CorsFilter filter
          && registration.isEnabled()
          && registration.getOrder() > ownOrder) {
        behind.add(filter);
      }
    }
    if (ownOrder < Ordered.LOWEST_PRECEDENCE) {
      // One that stands in front has marked the request, and does nothing a second time.
      behind.addAll(context.getBeansOfType(CorsFilter.class).values());
    }
    filters = behind;
  }

  Framework.Cors apply(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    try {
      for (CorsFilter filter : filters) {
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
      return filters.isEmpty() ? Framework.Cors.NOT_CONFIGURED : Framework.Cors.APPLIED;
    } catch (IOException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException("The CORS check failed", e);
    }
  }
}

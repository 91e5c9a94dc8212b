package dev.semel.spring.internal.webmvc;

import dev.semel.servlet.internal.Guard;
import dev.semel.servlet.internal.container.TomcatBodyCopy;
import dev.semel.spring.internal.settings.SemelProperties;
import dev.semel.spring.internal.settings.StarterSettings;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/**
 * The filter is made with the web server, before other beans, so it asks for its guard later. As a
 * plain bean it also comes after the application's own filter beans of the same order.
 */
final class GuardFilter implements Filter, Ordered {
  private final SingletonSupplier<Guard> guard;
  private final int order;

  GuardFilter(ObjectProvider<Guard> guard, int order) {
    this.guard = SingletonSupplier.of(guard::getObject);
    this.order = order;
  }

  @Override
  public void init(FilterConfig config) {
    TomcatBodyCopy.check(config.getServletContext());
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    guard.obtain().filter((HttpServletRequest) request, (HttpServletResponse) response, chain);
  }

  @Override
  public int getOrder() {
    return order;
  }

  /**
   * A class of its own, as Spring cannot even read this annotation where there is no servlet API.
   */
  static class Registration {
    @Bean
    @org.springframework.boot.web.servlet.FilterRegistration(
        dispatcherTypes = {DispatcherType.REQUEST, DispatcherType.FORWARD, DispatcherType.ASYNC})
    GuardFilter semelFilter(ObjectProvider<Guard> guard, Environment environment) {
      return new GuardFilter(
          guard, SemelProperties.peek(environment, StarterSettings.FILTER_ORDER));
    }
  }
}

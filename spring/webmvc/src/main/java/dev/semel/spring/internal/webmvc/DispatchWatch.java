package dev.semel.spring.internal.webmvc;

import dev.semel.servlet.internal.HandlerReport;
import dev.semel.spring.internal.web.ControllerProxies;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.PriorityOrdered;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerMapping;

/**
 * Adds a {@link HandlerWatch} behind the application's interceptors. Only a handler mapping can put
 * it there for every kind of handler, so this one comes first and asks the others. It leaves
 * requests that have no key alone.
 */
final class DispatchWatch implements HandlerMapping, PriorityOrdered {
  private final Map<ApplicationContext, Mappings> mappings = new ConcurrentHashMap<>();
  private final ControllerProxies proxies = new ControllerProxies();

  @Override
  public @Nullable HandlerExecutionChain getHandler(HttpServletRequest request) throws Exception {
    HandlerReport report = HandlerReport.of(request).orElse(null);
    // An error page is shown after the run has ended, and is no handler of it.
    if (report == null
        || request.getAttribute(RequestDispatcher.ERROR_STATUS_CODE) != null
        || HandlerWatch.of(request) != null
        || !(request.getAttribute(DispatcherServlet.WEB_APPLICATION_CONTEXT_ATTRIBUTE)
            instanceof ApplicationContext context)) {
      return null;
    }
    HandlerWatch watch = HandlerWatch.attachTo(request, report);
    HandlerExecutionChain chain = mappings.computeIfAbsent(context, Mappings::of).find(request);
    if (chain == null) {
      return null;
    }
    // A mapping may hand out the same chain again.
    var watched =
        new HandlerExecutionChain(
            chain.getHandler() instanceof HandlerMethod method
                ? proxies.watched(method, watch.call())
                : chain.getHandler(),
            chain.getInterceptorList());
    watched.addInterceptor(watch);
    return watched;
  }

  /** Otherwise Spring Security would take the application for one that matches in the Ant style. */
  @Override
  public boolean usesPathPatterns() {
    return true;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}

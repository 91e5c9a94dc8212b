package dev.semel.spring.internal.webmvc;

import dev.semel.internal.settings.SettingException;
import jakarta.servlet.http.HttpServletMapping;
import jakarta.servlet.http.HttpServletRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.web.multipart.MultipartResolver;
import org.springframework.web.multipart.support.StandardServletMultipartResolver;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.HandlerMapping;

/** The application's dispatcher servlets, as far as they ask {@link DispatchWatch}. */
final class Dispatchers {
  private final Map<String, DispatcherServlet> servlets = new HashMap<>();
  private final @Nullable MultipartResolver uploads;
  private final boolean parsesUploadsAtOnce;

  Dispatchers(ApplicationContext context) {
    for (ServletRegistrationBean<?> registration :
        context.getBeansOfType(ServletRegistrationBean.class).values()) {
      if (registration.getServlet() instanceof DispatcherServlet servlet
          && (servlet.getWebApplicationContext() == null
              || context.equals(servlet.getWebApplicationContext()))) {
        servlets.put(registration.getServletName(), servlet);
      }
    }
    uploads =
        context.containsBean(DispatcherServlet.MULTIPART_RESOLVER_BEAN_NAME)
            ? context.getBean(
                DispatcherServlet.MULTIPART_RESOLVER_BEAN_NAME, MultipartResolver.class)
            : null;
    parsesUploadsAtOnce =
        uploads != null
            && uploads.getClass() == StandardServletMultipartResolver.class
            && !resolvesLazily(uploads);
  }

  /** MockMvc has only a dispatcher servlet, and gives it no name. */
  boolean take(HttpServletRequest request) {
    HttpServletMapping mapping = request.getHttpServletMapping();
    DispatcherServlet servlet = servlets.get(mapping.getServletName());
    List<HandlerMapping> asked = servlet == null ? null : servlet.getHandlerMappings();
    return mapping.getServletName().isEmpty()
        || (asked != null && asked.stream().anyMatch(DispatchWatch.class::isInstance));
  }

  boolean readParts(HttpServletRequest request) {
    return uploads != null && take(request) && uploads.isMultipart(request) && parsesUploadsAtOnce;
  }

  boolean leaveUploadRaw(HttpServletRequest request) {
    return uploads != null && take(request) && !uploads.isMultipart(request);
  }

  /** Spring has a setter for this, and no getter. */
  private static boolean resolvesLazily(MultipartResolver resolver) {
    var fields = new DirectFieldAccessor(resolver);
    if (!fields.isReadableProperty("resolveLazily")) {
      throw new SettingException(
          "Semel cannot tell when this release of Spring MVC parses uploads. Use a newer release of"
              + " Semel.");
    }
    return Boolean.TRUE.equals(fields.getPropertyValue("resolveLazily"));
  }
}

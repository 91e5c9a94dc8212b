package dev.semel.spring.internal.webmvc;

import jakarta.servlet.http.HttpServletMapping;
import jakarta.servlet.http.HttpServletRequest;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.web.multipart.MultipartResolver;
import org.springframework.web.multipart.support.StandardServletMultipartResolver;
import org.springframework.web.servlet.DispatcherServlet;

/** The application's dispatcher servlets, as far as they ask {@link DispatchWatch}. */
final class Dispatchers {
  private final Set<String> names = new HashSet<>();
  private final @Nullable MultipartResolver uploads;
  private final boolean parsesUploadsAtOnce;

  Dispatchers(ApplicationContext context) {
    for (ServletRegistrationBean<?> registration :
        context.getBeansOfType(ServletRegistrationBean.class).values()) {
      if (registration.getServlet() instanceof DispatcherServlet servlet
          && Boolean.TRUE.equals(
              new DirectFieldAccessor(servlet).getPropertyValue("detectAllHandlerMappings"))
          && (servlet.getWebApplicationContext() == null
              || context.equals(servlet.getWebApplicationContext()))) {
        names.add(registration.getServletName());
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
            && Boolean.FALSE.equals(
                new DirectFieldAccessor(uploads).getPropertyValue("resolveLazily"));
  }

  /** MockMvc has only a dispatcher servlet, and gives it no name. */
  boolean take(HttpServletRequest request) {
    HttpServletMapping mapping = request.getHttpServletMapping();
    return mapping.getServletName().isEmpty() || names.contains(mapping.getServletName());
  }

  boolean readParts(HttpServletRequest request) {
    return uploads != null && take(request) && uploads.isMultipart(request) && parsesUploadsAtOnce;
  }

  boolean leaveUploadRaw(HttpServletRequest request) {
    return uploads != null && take(request) && !uploads.isMultipart(request);
  }
}

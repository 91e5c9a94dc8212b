package dev.semel.spring.internal.webmvc;

import dev.semel.spring.internal.web.MappedHandler;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.core.annotation.AnnotationAwareOrderComparator;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.handler.AbstractHandlerMapping;
import org.springframework.web.servlet.handler.MappedInterceptor;
import org.springframework.web.servlet.handler.WebRequestHandlerInterceptorAdapter;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** The handler mappings that a dispatcher servlet asks, in its order, without Semel's own. */
record Mappings(List<HandlerMapping> all) {
  static Mappings of(ApplicationContext context) {
    return new Mappings(
        BeanFactoryUtils.beansOfTypeIncludingAncestors(context, HandlerMapping.class, true, false)
            .values()
            .stream()
            .filter(mapping -> !(mapping instanceof DispatchWatch))
            .sorted(AnnotationAwareOrderComparator.INSTANCE)
            .toList());
  }

  /** Those that map to controller methods. Asking them never reads a request's body. */
  Mappings annotated() {
    return new Mappings(
        all.stream().filter(mapping -> ofControllers(mapping).findAny().isPresent()).toList());
  }

  /** Each controller method, with what it is mapped to. */
  List<MappedHandler> handlers() {
    return all.stream()
        .flatMap(Mappings::ofControllers)
        .distinct()
        .flatMap(mapping -> mapping.getHandlerMethods().entrySet().stream())
        .map(
            entry ->
                new MappedHandler(
                    entry.getValue(),
                    entry.getKey().getPatternValues(),
                    entry.getKey().getMethodsCondition().getMethods()))
        .toList();
  }

  /** Whether any has an interceptor that is not Spring's own. */
  boolean haveOwnInterceptors() {
    return all.stream()
        .anyMatch(
            mapping ->
                !(mapping instanceof AbstractHandlerMapping known)
                    || Stream.ofNullable(known.getAdaptedInterceptors())
                        .flatMap(Stream::of)
                        .anyMatch(interceptor -> !isSprings(interceptor)));
  }

  private static boolean isSprings(@Nullable Object interceptor) {
    if (interceptor instanceof MappedInterceptor mapped) {
      return isSprings(mapped.getInterceptor());
    }
    if (interceptor instanceof WebRequestHandlerInterceptorAdapter) {
      var fields = new DirectFieldAccessor(interceptor);
      return fields.isReadableProperty("requestInterceptor")
          && isSprings(fields.getPropertyValue("requestInterceptor"));
    }
    return interceptor != null
        && interceptor.getClass().getName().startsWith("org.springframework.");
  }

  @Nullable HandlerExecutionChain find(HttpServletRequest request) throws Exception {
    for (HandlerMapping mapping : all) {
      HandlerExecutionChain chain = mapping.getHandler(request);
      if (chain != null) {
        return chain;
      }
    }
    return null;
  }

  /** Spring Data REST keeps its mappings inside another, which lists them. */
  private static Stream<RequestMappingHandlerMapping> ofControllers(Object mapping) {
    if (mapping instanceof Iterable<?> inner) {
      return StreamSupport.stream(inner.spliterator(), false).flatMap(Mappings::ofControllers);
    }
    return mapping instanceof RequestMappingHandlerMapping controllers
        ? Stream.of(controllers)
        : Stream.empty();
  }
}

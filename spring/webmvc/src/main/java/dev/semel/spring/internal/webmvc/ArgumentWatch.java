package dev.semel.spring.internal.webmvc;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.HandlerMethodArgumentResolverComposite;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/**
 * Stands before an adapter's argument resolvers, and tells a request's {@link HandlerWatch} when
 * one of them fails.
 */
final class ArgumentWatch implements HandlerMethodArgumentResolver {
  private final HandlerMethodArgumentResolverComposite resolvers;

  private ArgumentWatch(List<HandlerMethodArgumentResolver> resolvers) {
    this.resolvers = new HandlerMethodArgumentResolverComposite().addResolvers(resolvers);
  }

  static void addTo(RequestMappingHandlerAdapter adapter) {
    List<HandlerMethodArgumentResolver> resolvers =
        new ArrayList<>(requireNonNull(adapter.getArgumentResolvers()));
    resolvers.add(0, new ArgumentWatch(resolvers));
    adapter.setArgumentResolvers(resolvers);
  }

  @Override
  public boolean supportsParameter(MethodParameter parameter) {
    return resolvers.supportsParameter(parameter);
  }

  @Override
  public @Nullable Object resolveArgument(
      MethodParameter parameter,
      @Nullable ModelAndViewContainer model,
      NativeWebRequest request,
      @Nullable WebDataBinderFactory binders)
      throws Exception {
    try {
      return resolvers.resolveArgument(parameter, model, request, binders);
    } catch (Exception e) {
      HttpServletRequest servlet = request.getNativeRequest(HttpServletRequest.class);
      HandlerWatch watch = servlet == null ? null : HandlerWatch.of(servlet);
      if (servlet != null && watch != null) {
        watch.argumentFailed(servlet);
      }
      throw e;
    }
  }
}

package dev.semel.spring.internal.webmvc;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Lets a handler take a type of Semel's as a parameter, plain or in an {@code Optional}. */
final class Parameters<T> implements WebMvcConfigurer, HandlerMethodArgumentResolver {
  private final Class<T> type;
  private final Source source;

  interface Source {
    Object get(HttpServletRequest request, boolean optional);
  }

  Parameters(Class<T> type, Source source) {
    this.type = type;
    this.source = source;
  }

  @Override
  public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
    resolvers.add(this);
  }

  @Override
  public boolean supportsParameter(MethodParameter parameter) {
    return parameter.nestedIfOptional().getNestedParameterType() == type;
  }

  @Override
  public Object resolveArgument(
      MethodParameter parameter,
      @Nullable ModelAndViewContainer model,
      NativeWebRequest request,
      @Nullable WebDataBinderFactory binders) {
    return source.get(
        requireNonNull(request.getNativeRequest(HttpServletRequest.class)),
        parameter.getParameterType() == Optional.class);
  }
}

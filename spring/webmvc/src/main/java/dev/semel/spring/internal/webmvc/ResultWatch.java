package dev.semel.spring.internal.webmvc;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.ErrorResponse;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.method.support.AsyncHandlerMethodReturnValueHandler;
import org.springframework.web.method.support.HandlerMethodReturnValueHandler;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/**
 * Tells a request's {@link HandlerWatch} the status of each result of a controller method. It
 * handles none. Spring shows it the value when it asks whether that is async.
 */
final class ResultWatch implements AsyncHandlerMethodReturnValueHandler {
  private ResultWatch() {}

  static void addTo(RequestMappingHandlerAdapter adapter) {
    List<HandlerMethodReturnValueHandler> handlers =
        new ArrayList<>(requireNonNull(adapter.getReturnValueHandlers()));
    handlers.add(0, new ResultWatch());
    adapter.setReturnValueHandlers(handlers);
  }

  @Override
  public boolean isAsyncReturnValue(@Nullable Object result, MethodParameter type) {
    if (RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current) {
      HandlerWatch watch = HandlerWatch.of(current.getRequest());
      HttpServletResponse response = current.getResponse();
      if (watch != null && response != null) {
        watch.gave(current.getRequest(), statusOf(result, response));
      }
    }
    return false;
  }

  @Override
  public boolean supportsReturnType(MethodParameter type) {
    return false;
  }

  @Override
  public void handleReturnValue(
      @Nullable Object result,
      MethodParameter type,
      ModelAndViewContainer model,
      NativeWebRequest request) {
    throw new IllegalStateException("It supports no type");
  }

  private static int statusOf(@Nullable Object result, HttpServletResponse response) {
    if (result instanceof ResponseEntity<?> entity) {
      return entity.getStatusCode().value();
    } else if (result instanceof ProblemDetail problem) {
      return problem.getStatus();
    } else if (result instanceof ErrorResponse error) {
      return error.getStatusCode().value();
    } else if (result instanceof ModelAndView page && page.getStatus() != null) {
      return page.getStatus().value();
    }
    return response.getStatus();
  }
}

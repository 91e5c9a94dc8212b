package dev.semel.spring.internal.webmvc;

import dev.semel.Attempt;
import dev.semel.internal.run.RunScope;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.servlet.config.annotation.AsyncSupportConfigurer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Ties a run to the thread on which Spring MVC calls a handler's {@code Callable} or streams its
 * body, so that the MDC has the reference there too.
 */
final class AsyncRuns implements WebMvcConfigurer, CallableProcessingInterceptor {
  /** Not in the request, which may be over before its task is. */
  private static final ThreadLocal<RunScope> SCOPES = new ThreadLocal<>();

  @Override
  public void configureAsyncSupport(AsyncSupportConfigurer async) {
    async.registerCallableInterceptors(this);
  }

  @Override
  public <T> void preProcess(NativeWebRequest request, Callable<T> task) {
    if (request.getAttribute(Attempt.class.getName(), RequestAttributes.SCOPE_REQUEST)
        instanceof Attempt attempt) {
      SCOPES.set(RunScope.enter(attempt));
    }
  }

  @Override
  public <T> void postProcess(NativeWebRequest request, Callable<T> task, @Nullable Object result) {
    RunScope scope = SCOPES.get();
    SCOPES.remove();
    if (scope != null) {
      scope.close();
    }
  }
}

package dev.semel.quarkus;

import dev.semel.resttests.Decorations;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.jboss.resteasy.reactive.RestResponse;

/** Answers a method's failure with 429, as a circuit breaker's fallback might. */
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
public @interface Fallback {
  @Fallback
  @Interceptor
  @Priority(3000)
  class Answering {
    @AroundInvoke
    @SuppressWarnings("unchecked")
    Object answer(InvocationContext call) throws Exception {
      try {
        Object result = call.proceed();
        return result instanceof Uni<?> later
            ? ((Uni<Object>) later).onFailure().recoverWithItem(RestResponse.status(429))
            : result;
      } catch (Decorations.BankException e) {
        return RestResponse.status(429);
      }
    }
  }
}

package dev.semel.rest.internal.quarkus;

import dev.semel.rest.internal.Guard;
import dev.semel.rest.internal.GuardedRun;
import io.quarkus.arc.Arc;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import jakarta.ws.rs.container.AsyncResponse;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.server.core.CurrentRequestManager;
import org.jspecify.annotations.Nullable;

/**
 * Records that a resource method is entered. It takes two interceptors, because one between them
 * may go on in another thread, where the request is unknown.
 */
public final class HandlerEntry {
  private static final String RUN = GuardedRun.class.getName();

  private HandlerEntry() {}

  /** Comes before all others, and hands the run on. */
  @Watched
  @Interceptor
  @Priority(-Guard.INNERMOST)
  public static final class First {
    @AroundInvoke
    Object handOn(InvocationContext call) throws Exception {
      QuarkusExchange exchange =
          Arc.container().requestContext().isActive()
              ? QuarkusExchange.of(CurrentRequestManager.get())
              : null;
      GuardedRun run =
          exchange == null ? null : exchange.runFor(call.getTarget(), call.getMethod());
      if (run != null) {
        call.getContextData().put(RUN, run);
        Object[] arguments = call.getParameters();
        run.prepare(arguments);
        call.setParameters(arguments);
      }
      return call.proceed();
    }
  }

  /** Comes after all others, such as those that validate, limit the rate or begin a transaction. */
  @Watched
  @Interceptor
  @Priority(Guard.INNERMOST)
  public static final class Last {
    @AroundInvoke
    @Nullable Object enter(InvocationContext call) throws Exception {
      if (!(call.getContextData().get(RUN) instanceof GuardedRun run)) {
        return call.proceed();
      }
      boolean answersLater =
          Uni.class.isAssignableFrom(call.getMethod().getReturnType())
              || Stream.of(call.getParameters()).anyMatch(AsyncResponse.class::isInstance);
      Object result = run.invoke(call::proceed, answersLater);
      return call.getMethod().getReturnType() == Uni.class && result instanceof Uni<?> later
          ? later.invoke(run::gave)
          : result;
    }
  }
}

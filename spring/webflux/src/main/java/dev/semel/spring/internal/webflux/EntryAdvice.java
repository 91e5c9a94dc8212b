package dev.semel.spring.internal.webflux;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.transaction.SqlStates;
import dev.semel.spring.internal.web.FailureOrigin;
import dev.semel.spring.internal.web.InnermostAdvice;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.web.method.HandlerMethod;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/**
 * The innermost advice of a controller that already has a proxy. Checks such as {@code
 * PreAuthorize} and {@code Validated} run in that proxy, so only here does it show whether they let
 * the method begin. A method that returns a publisher is seen when that is subscribed to, and any
 * other by the exception itself.
 */
enum EntryAdvice implements MethodInterceptor {
  INSTANCE;

  private static final Set<Throwable> thrownWithin =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  /** Adds the advice on first use. False unless it is sure to see the method begin or throw. */
  static boolean watches(HandlerMethod handler) {
    boolean canTell =
        isLazy(handler)
            || ReactiveAdapterRegistry.getSharedInstance()
                    .getAdapter(handler.getMethod().getReturnType())
                == null;
    return canTell && InnermostAdvice.addTo(handler, INSTANCE);
  }

  /**
   * Whether the proxy itself threw this, given that no publisher of the method's was subscribed to.
   * A plain result may hold a publisher that fails later, as a {@code ResponseEntity} can. So there
   * the exception must have been made within the call of the proxy, and outside that of the method.
   */
  static boolean isFromProxy(Throwable failure, HandlerMethod handler) {
    if (SqlStates.causes(failure).anyMatch(thrownWithin::contains)) {
      return false;
    }
    String proxy = handler.getBean().getClass().getName();
    return isLazy(handler)
        || FailureOrigin.framesOf(failure)
            .takeWhile(frame -> !frame.getClassName().equals(EntryAdvice.class.getName()))
            .anyMatch(
                frame ->
                    frame.getClassName().equals(proxy)
                        && frame.getMethodName().equals(handler.getMethod().getName()));
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Object result;
    try {
      result = call.proceed();
    } catch (Throwable e) {
      thrownWithin.add(e);
      throw e;
    }
    Class<?> declared = call.getMethod().getReturnType();
    if (result != null && isFlow(declared)) {
      ReactiveAdapter flows =
          requireNonNull(ReactiveAdapterRegistry.getSharedInstance().getAdapter(declared));
      return flows.fromPublisher(
          Flux.from(flows.toPublisher(result)).contextWrite(EntryAdvice::enter));
    }
    if (result instanceof Mono<?> one && declared.isAssignableFrom(Mono.class)) {
      return one.contextWrite(EntryAdvice::enter);
    }
    return result instanceof Flux<?> many && declared.isAssignableFrom(Flux.class)
        ? many.contextWrite(EntryAdvice::enter)
        : result;
  }

  private static boolean isLazy(HandlerMethod handler) {
    Class<?> result = handler.getMethod().getReturnType();
    return result == Mono.class
        || result == Flux.class
        || isFlow(result)
        || KotlinDetector.isSuspendingFunction(handler.getMethod());
  }

  private static boolean isFlow(Class<?> type) {
    return type.getName().equals("kotlinx.coroutines.flow.Flow");
  }

  private static Context enter(Context context) {
    HandlerWatch.of(context).ifPresent(HandlerWatch::entered);
    return context;
  }
}

package dev.semel.spring.internal.webmvc;

import dev.semel.spring.internal.web.InnermostAdvice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;

/**
 * The innermost advice of a controller that already has a proxy. Checks such as {@code
 * PreAuthorize} and {@code Validated} run in that proxy, so only here does it show whether they let
 * the method begin.
 */
enum EntryAdvice implements MethodInterceptor {
  INSTANCE;

  /** Adds the advice on first use. False unless it is sure to see the call. */
  static boolean watches(HandlerMethod handler) {
    return InnermostAdvice.addTo(handler, INSTANCE);
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {

    HandlerWatch watch = HandlerWatch.ofThisThread();
    return watch == null ? call.proceed() : watch.call(call);
  }
}

package dev.semel.spring.internal.web;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Objects;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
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
    Object bean = handler.getBean();
    while (AopProxyUtils.getSingletonTarget(bean) instanceof Advised inner) {
      bean = inner;
    }
    if (!(bean instanceof Advised proxy)
        || proxy.isFrozen()
        || !isIntercepted(handler.getMethod(), handler.getBean().getClass())) {
      return false;
    }
    if (proxy.indexOf(INSTANCE) < 0) {
      synchronized (INSTANCE) {
        if (proxy.indexOf(INSTANCE) < 0) {
          proxy.addAdvice(INSTANCE);
        }
      }
    }
    return true;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {

    HandlerWatch watch = HandlerWatch.ofThisThread();
    return watch == null ? call.proceed() : watch.call(call);
  }

  private static boolean isIntercepted(Method method, Class<?> proxyType) {
    int modifiers = method.getModifiers();
    Class<?> owner = method.getDeclaringClass();
    boolean samePackage =
        owner.getPackageName().equals(proxyType.getPackageName())
            && Objects.equals(owner.getClassLoader(), proxyType.getClassLoader());
    return (modifiers & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) == 0
        && (Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers) || samePackage);
  }
}

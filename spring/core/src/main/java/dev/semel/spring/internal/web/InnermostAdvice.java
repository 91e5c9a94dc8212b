package dev.semel.spring.internal.web;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Objects;
import org.aopalliance.aop.Advice;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.web.method.HandlerMethod;

/** Puts an advice behind all others of a controller that already has a proxy. */
public final class InnermostAdvice {
  private InnermostAdvice() {}

  /** Adds the advice on first use. False unless it is sure to see the call of this handler. */
  public static boolean addTo(HandlerMethod handler, Advice advice) {
    Object bean = handler.getBean();
    while (AopProxyUtils.getSingletonTarget(bean) instanceof Advised inner) {
      bean = inner;
    }
    if (!(bean instanceof Advised proxy)
        || proxy.isFrozen()
        || !isIntercepted(handler.getMethod(), handler.getBean().getClass())) {
      return false;
    }
    if (proxy.indexOf(advice) < 0) {
      synchronized (InnermostAdvice.class) {
        if (proxy.indexOf(advice) < 0) {
          proxy.addAdvice(advice);
        }
      }
    }
    return true;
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

package dev.semel.spring.internal.web;

import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.web.method.HandlerMethod;

/**
 * Shows when a controller's own code is entered, behind every aspect of its proxy. A guarded
 * request is given a copy of that proxy, with one more advice on the outside and one on the inside.
 * The application's own proxy is left as it is. An aspect that could go round the advice on the
 * inside counts as the method itself, unless it passes the call on.
 */
public final class ControllerProxies {
  private static final String WATCH = ControllerCall.class.getName();

  /** A copy takes a while to make, so each is used again, by one request at a time. */
  private final Map<HandlerMethod, Queue<Copy>> idle = new ConcurrentHashMap<>();

  /**
   * The handler to call in place of this one. It is the same if the controller has no proxy whose
   * inside can be seen, and then the method counts as begun once Spring calls it.
   */
  public HandlerMethod watched(HandlerMethod handler, ControllerCall watch) {
    if (!(handler.getBean() instanceof Advised proxy) || !hasFixedTarget(proxy)) {
      return handler;
    }
    Queue<Copy> copies =
        idle.computeIfAbsent(
            requireNonNullElse(handler.getResolvedFromHandlerMethod(), handler),
            any -> new ConcurrentLinkedQueue<>());
    Copy found = copies.poll();
    Copy copy = found != null && found.isOf(proxy) ? found : new Copy(handler, proxy, copies);
    copy.next.set(watch);
    return copy.handler;
  }

  /**
   * The proxy of a scoped bean may call its target by a way of its own, as that of a refresh scope
   * does. Then the method would run although the advice on the inside was never reached.
   */
  private static boolean hasFixedTarget(Advised proxy) {
    Object target = AopProxyUtils.getSingletonTarget(proxy);
    return target instanceof Advised inner ? hasFixedTarget(inner) : target != null;
  }

  private static @Nullable Object enter(MethodInvocation call) throws Throwable {
    ControllerCall watch = watchOf(call);
    return watch != null ? watch.aroundMethod(call) : call.proceed();
  }

  private static MethodInterceptor telling(Consumer<ControllerCall> news) {
    return call -> {
      ControllerCall watch = watchOf(call);
      if (watch != null) {
        news.accept(watch);
      }
      return call.proceed();
    };
  }

  private static @Nullable ControllerCall watchOf(MethodInvocation call) {
    return (ControllerCall) ((ProxyMethodInvocation) call).getUserAttribute(WATCH);
  }

  private static final class Copy implements MethodInterceptor {
    final AtomicReference<@Nullable ControllerCall> next = new AtomicReference<>();
    final HandlerMethod handler;
    private final Advised original;
    private final Queue<Copy> idle;

    Copy(HandlerMethod given, Advised original, Queue<Copy> idle) {
      this.original = original;
      this.idle = idle;
      var factory = new ProxyFactory();
      factory.setProxyTargetClass(original.isProxyTargetClass());
      factory.setInterfaces(original.getProxiedInterfaces());
      factory.addAdvice(this);
      // A proxy may stand around another. The copy has the advice of them all.
      for (Object layer = original;
          layer instanceof Advised proxy;
          layer = AopProxyUtils.getSingletonTarget(proxy)) {
        for (Advisor advisor : proxy.getAdvisors()) {
          if (AdviceCode.mayCallTarget(advisor.getAdvice(), given.getBeanType())) {
            factory.addAdvice(telling(ControllerCall::mayBeginUnseen));
            factory.addAdvisor(advisor);
            factory.addAdvice(telling(ControllerCall::passedOn));
          } else {
            factory.addAdvisor(advisor);
          }
        }
        factory.setTargetSource(proxy.getTargetSource());
        factory.setExposeProxy(factory.isExposeProxy() || proxy.isExposeProxy());
      }
      factory.addAdvice((MethodInterceptor) ControllerProxies::enter);
      handler =
          new HandlerMethod(
              given, factory.getProxy(original.getClass().getClassLoader()), false) {};
    }

    @SuppressWarnings("ReferenceEquality") // Two proxies of one prototype bean may be equal.
    boolean isOf(Advised proxy) {
      return original == proxy;
    }

    /** From here on the invocation carries the watch, also to another thread. */
    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
      Method method = handler.getMethod();
      boolean isHandler =
          call.getMethod().getName().equals(method.getName())
              && call.getArguments().length == method.getParameterCount();
      ControllerCall watch = isHandler ? next.getAndSet(null) : null;
      if (watch == null) {
        return call.proceed();
      }
      ((ProxyMethodInvocation) call).setUserAttribute(WATCH, watch);
      try {
        return watch.aroundAspects(call);
      } finally {
        idle.add(this);
      }
    }
  }
}

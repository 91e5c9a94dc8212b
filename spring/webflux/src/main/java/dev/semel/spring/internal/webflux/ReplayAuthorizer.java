package dev.semel.spring.internal.webflux;

import static java.util.Objects.requireNonNullElse;

import dev.semel.spring.internal.web.MethodSecurity;
import java.lang.reflect.Method;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.util.SimpleMethodInvocation;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Runs a controller method's security checks for a replay, which never reaches the method. They are
 * the application's own interceptors, around a call that goes nowhere.
 */
final class ReplayAuthorizer {
  private final MethodSecurity security;
  private final ControllerCalls controllers;

  ReplayAuthorizer(MethodSecurity security, ControllerCalls controllers) {
    this.security = security;
    this.controllers = controllers;
  }

  /** Fails if the caller may no longer use the handler. */
  Mono<Void> authorize(HandlerMethod handler, ServerWebExchange exchange) {
    Method method = BridgeMethodResolver.findBridgedMethod(handler.getMethod());
    List<PointcutAdvisor> applicable = security.checksOf(method, handler.getBeanType());
    if (applicable.isEmpty()) {
      return Mono.empty();
    }
    Object target =
        requireNonNullElse(AopProxyUtils.getSingletonTarget(handler.getBean()), handler.getBean());
    return controllers
        .arguments(handler, exchange)
        .flatMapMany(
            arguments ->
                Flux.fromIterable(applicable)
                    .concatMap(check -> new EmptyCall(target, method, arguments).pass(check)))
        .then();
  }

  private static final class EmptyCall extends SimpleMethodInvocation {
    private volatile boolean allowed;

    EmptyCall(Object target, Method method, @Nullable Object[] arguments) {
      super(target, method, arguments);
    }

    /** A check may also deny by giving a result of its own, which a replay has no use for. */
    Mono<Void> pass(PointcutAdvisor check) {
      Object result;
      try {
        result = ((MethodInterceptor) check.getAdvice()).invoke(this);
      } catch (Throwable e) {
        return Mono.error(e);
      }
      ReactiveAdapter adapter =
          ReactiveAdapterRegistry.getSharedInstance().getAdapter(null, result);
      return Flux.from(adapter == null ? Mono.empty() : adapter.toPublisher(result))
          .then(
              Mono.defer(
                  () ->
                      allowed
                          ? Mono.empty()
                          : Mono.error(new AccessDeniedException("Access Denied"))));
    }

    /**
     * Gives an empty result of the kind that the check expects: a Mono will do for any publisher.
     */
    @Override
    public Object proceed() {
      allowed = true;
      Class<?> type = getMethod().getReturnType();
      ReactiveAdapter adapter =
          Publisher.class.isAssignableFrom(type)
              ? null
              : ReactiveAdapterRegistry.getSharedInstance().getAdapter(type);
      return adapter == null ? Mono.empty() : adapter.fromPublisher(Mono.empty());
    }
  }
}

package dev.semel.spring.internal.webflux;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.settings.SettingException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.MethodParameter;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.BindingContext;
import org.springframework.web.reactive.result.method.HandlerMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Lets a {@link HandlerWatch} see how Spring calls a controller, and makes a controller's arguments
 * for the check of a replay.
 *
 * <p>WebFlux has no interceptors, and answers an exception with an {@code ExceptionHandler} before
 * any public hook hears of it. So this reaches into two private fields of the handler adapter. If a
 * release of Spring lacks them, start-up stops.
 */
final class ControllerCalls {
  private final List<Arguments> adapters;

  ControllerCalls(List<RequestMappingHandlerAdapter> watched) {
    adapters = watched.stream().map(ControllerCalls::watch).toList();
  }

  /** An argument that cannot be had without running the request is null. */
  Mono<@Nullable Object[]> arguments(HandlerMethod handler, ServerWebExchange exchange) {
    Arguments resolvers =
        adapters.stream().filter(each -> each.adapter.supports(handler)).findFirst().orElseThrow();
    var binding = new BindingContext(resolvers.adapter.getWebBindingInitializer());
    MethodParameter[] parameters = handler.getMethodParameters();
    @Nullable Object[] arguments = new Object[parameters.length];
    return Flux.range(0, parameters.length)
        .concatMap(
            i ->
                Mono.defer(
                        () -> {
                          parameters[i].initParameterNameDiscovery(
                              new DefaultParameterNameDiscoverer());
                          return resolvers.resolveArgument(parameters[i], binding, exchange);
                        })
                    .doOnNext(value -> arguments[i] = value)
                    .onErrorComplete())
        .then(Mono.just(arguments));
  }

  private static Arguments watch(RequestMappingHandlerAdapter adapter) {
    Field methodsField = field(adapter, "methodResolver");
    Object methods = requireNonNull(ReflectionUtils.getField(methodsField, adapter));
    Field resolversField = field(methods, "requestMappingResolvers");
    var arguments =
        new Arguments(
            adapter,
            ((List<?>) requireNonNull(ReflectionUtils.getField(resolversField, methods)))
                .stream().map(HandlerMethodArgumentResolver.class::cast).toList());
    ReflectionUtils.setField(resolversField, methods, List.of(arguments));

    Method search =
        ReflectionUtils.findMethod(
            methods.getClass(),
            "getExceptionHandlerMethod",
            Throwable.class,
            ServerWebExchange.class,
            HandlerMethod.class);
    if (search == null) {
      throw unknownSpring("getExceptionHandlerMethod");
    }
    var proxy = new ProxyFactory(methods);
    proxy.setProxyTargetClass(true);
    proxy.addAdvisor(
        new StaticMethodMatcherPointcutAdvisor((MethodInterceptor) ControllerCalls::hearOfFailure) {
          @Override
          public boolean matches(Method method, Class<?> type) {
            return method.equals(search);
          }
        });
    ReflectionUtils.setField(
        methodsField, adapter, proxy.getProxy(methods.getClass().getClassLoader()));
    return arguments;
  }

  private static @Nullable Object hearOfFailure(MethodInvocation search) throws Throwable {
    HandlerWatch watch = HandlerWatch.of((ServerWebExchange) search.getArguments()[1]);
    if (watch != null) {
      watch.failed((Throwable) search.getArguments()[0]);
    }
    return search.proceed();
  }

  private static Field field(Object owner, String name) {
    Field field = ReflectionUtils.findField(owner.getClass(), name);
    if (field == null) {
      throw unknownSpring(name);
    }
    ReflectionUtils.makeAccessible(field);
    return field;
  }

  private static SettingException unknownSpring(String member) {
    return new SettingException(
        "Semel cannot follow controllers in this release of Spring WebFlux, which has no "
            + member
            + ". Use a newer release of Semel.");
  }

  /** Stands for all of an adapter's argument resolvers, and reports their failures. */
  private static final class Arguments implements HandlerMethodArgumentResolver {
    private final Map<MethodParameter, Optional<HandlerMethodArgumentResolver>> chosen =
        new ConcurrentHashMap<>();
    private final RequestMappingHandlerAdapter adapter;
    private final List<HandlerMethodArgumentResolver> resolvers;

    Arguments(RequestMappingHandlerAdapter adapter, List<HandlerMethodArgumentResolver> resolvers) {
      this.adapter = adapter;
      this.resolvers = resolvers;
    }

    @Override
    public boolean supportsParameter(MethodParameter parameter) {
      return resolverOf(parameter).isPresent();
    }

    @Override
    public Mono<Object> resolveArgument(
        MethodParameter parameter, BindingContext binding, ServerWebExchange exchange) {
      HandlerMethodArgumentResolver resolver = resolverOf(parameter).orElseThrow();
      HandlerWatch watch = HandlerWatch.of(exchange);
      if (watch == null) {
        return resolver.resolveArgument(parameter, binding, exchange);
      }
      Mono<Object> argument;
      try {
        argument = resolver.resolveArgument(parameter, binding, exchange);
      } catch (RuntimeException e) {
        argument = Mono.error(e);
      }
      return argument.doOnError(failure -> watch.argumentFailed());
    }

    private Optional<HandlerMethodArgumentResolver> resolverOf(MethodParameter parameter) {
      return chosen.computeIfAbsent(
          parameter,
          wanted -> resolvers.stream().filter(each -> each.supportsParameter(wanted)).findFirst());
    }
  }
}

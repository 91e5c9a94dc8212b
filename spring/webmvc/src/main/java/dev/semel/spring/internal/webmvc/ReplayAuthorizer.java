package dev.semel.spring.internal.webmvc;

import static java.util.Objects.requireNonNullElse;

import dev.semel.spring.internal.web.MethodSecurity;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.reflect.Method;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.List;
import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.ApplicationContext;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.MethodParameter;
import org.springframework.security.util.SimpleMethodInvocation;
import org.springframework.web.context.request.ServletWebRequest;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.support.HandlerMethodArgumentResolverComposite;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.servlet.mvc.method.annotation.ServletRequestDataBinderFactory;

/**
 * Runs a controller method's security checks for a replay, which never reaches the method. They are
 * the application's own interceptors, around a call that goes nowhere.
 */
final class ReplayAuthorizer implements Consumer<HttpServletRequest> {
  private static final Logger log = LoggerFactory.getLogger(ReplayAuthorizer.class);
  private static final Object ALLOWED = new Object();

  private final Handlers handlers;
  private final MethodSecurity security;
  private final ObjectProvider<RequestMappingHandlerAdapter> adapters;

  ReplayAuthorizer(Handlers handlers, MethodSecurity security, ApplicationContext context) {
    this.handlers = handlers;
    this.security = security;
    adapters = context.getBeanProvider(RequestMappingHandlerAdapter.class);
  }

  @Override
  public void accept(HttpServletRequest request) {
    Handlers.Match match = handlers.find(request);
    HandlerMethod handler = match == null ? null : match.handler();
    if (match == null || handler == null) {
      return;
    }
    Method method = BridgeMethodResolver.findBridgedMethod(handler.getMethod());
    List<PointcutAdvisor> applicable = security.checksOf(method, handler.getBeanType());
    if (applicable.isEmpty()) {
      return;
    }
    var call =
        new SimpleMethodInvocation(
            requireNonNullElse(
                AopProxyUtils.getSingletonTarget(handler.getBean()), handler.getBean()),
            method,
            arguments(handler, match.request())) {
          @Override
          public Object proceed() {
            return ALLOWED;
          }
        };
    for (PointcutAdvisor check : applicable) {
      if (!passes(check, call)) {
        throw new org.springframework.security.access.AccessDeniedException("Access Denied");
      }
    }
  }

  private static boolean passes(PointcutAdvisor check, MethodInvocation call) {
    try {
      return ALLOWED.equals(((MethodInterceptor) check.getAdvice()).invoke(call));
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new UndeclaredThrowableException(e);
    }
  }

  /** An argument that cannot be had without running the request is null. */
  private @Nullable Object[] arguments(HandlerMethod handler, HttpServletRequest request) {
    RequestMappingHandlerAdapter adapter =
        adapters.orderedStream().filter(each -> each.supports(handler)).findFirst().orElseThrow();
    var resolvers =
        new HandlerMethodArgumentResolverComposite().addResolvers(adapter.getArgumentResolvers());
    var binders = new ServletRequestDataBinderFactory(null, adapter.getWebBindingInitializer());
    MethodParameter[] parameters = handler.getMethodParameters();
    @Nullable Object[] arguments = new Object[parameters.length];
    for (int i = 0; i < parameters.length; i++) {
      try {
        parameters[i].initParameterNameDiscovery(new DefaultParameterNameDiscoverer());
        arguments[i] =
            resolvers.resolveArgument(
                parameters[i],
                new ModelAndViewContainer(),
                new ServletWebRequest(request),
                binders);
      } catch (Exception e) {
        log.debug("Checking a replay without {}", parameters[i], e);
      }
    }
    return arguments;
  }
}

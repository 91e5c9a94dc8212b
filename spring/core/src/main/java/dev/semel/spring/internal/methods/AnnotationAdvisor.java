package dev.semel.spring.internal.methods;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.settings.SettingException;
import dev.semel.spring.RunOnce;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.MethodClassKey;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.expression.ParseException;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Advises the methods that have an annotation, and finds mistakes in it at start-up. */
final class AnnotationAdvisor<A extends Annotation> extends StaticMethodMatcherPointcutAdvisor
    implements SmartInitializingSingleton {
  private final Set<Class<?>> advisedTypes = ConcurrentHashMap.newKeySet();
  private final Map<MethodClassKey, MethodInterceptor> prepared = new ConcurrentHashMap<>();
  private final Class<A> annotationType;
  private final Preparation<A> preparation;

  /** Makes the advice for one method, or throws {@link IllegalArgumentException}. */
  interface Preparation<A> {
    MethodInterceptor prepare(A annotation, Method method, Class<?> type);
  }

  AnnotationAdvisor(Class<A> annotationType, int order, Preparation<A> preparation) {
    this.annotationType = annotationType;
    this.preparation = preparation;
    setOrder(order);
    setClassFilter(type -> AnnotationUtils.isCandidateClass(type, annotationType));
    setAdvice(
        (MethodInterceptor)
            call ->
                adviceFor(call.getMethod(), AopUtils.getTargetClass(requireNonNull(call.getThis())))
                    .invoke(call));
  }

  @Override
  public boolean matches(Method method, Class<?> type) {
    boolean annotated = annotationOf(method, type) != null;
    if (annotated) {
      advisedTypes.add(ClassUtils.getUserClass(type));
    }
    return annotated;
  }

  @Override
  public void afterSingletonsInstantiated() {
    for (Class<?> type : advisedTypes) {
      ReflectionUtils.doWithMethods(
          type,
          method -> {
            var unused = adviceFor(method, type);
          },
          ReflectionUtils.USER_DECLARED_METHODS.and(method -> annotationOf(method, type) != null));
    }
  }

  MethodInterceptor adviceFor(Method method, Class<?> type) {
    var key = new MethodClassKey(method, type);
    MethodInterceptor advice = prepared.get(key);
    if (advice == null) {
      // A call through an interface shares the advice of the method that implements it.
      Method specific = AopUtils.getMostSpecificMethod(method, type);
      advice = specific.equals(method) ? prepare(method, type) : adviceFor(specific, type);
      prepared.putIfAbsent(key, advice);
    }
    return requireNonNull(prepared.get(key));
  }

  private MethodInterceptor prepare(Method method, Class<?> type) {
    try {
      if ((method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) != 0) {
        throw new SettingException(
            "Spring cannot intercept a method that is private, static or final");
      }
      if (annotationType != RunOnce.class || ReactiveResult.of(method) == null) {
        requireFinishedWork(method);
      }
      return preparation.prepare(requireNonNull(annotationOf(method, type)), method, type);
    } catch (IllegalArgumentException | ParseException e) {
      throw new SettingException(
          "@"
              + annotationType.getSimpleName()
              + " on "
              + ClassUtils.getQualifiedMethodName(method, type)
              + ": "
              + e.getMessage(),
          e);
    }
  }

  private static void requireFinishedWork(Method method) {
    if (Stream.of(method.getParameterTypes())
        .anyMatch(parameter -> parameter.getName().equals("kotlin.coroutines.Continuation"))) {
      throw new SettingException(
          "the method must finish its work before it returns, so it cannot be a Kotlin suspend"
              + " function. Annotate a plain function, and call that in"
              + " withContext(Dispatchers.IO)");
    }
    Class<?> result = method.getReturnType();
    if (Future.class.isAssignableFrom(result)
        || CompletionStage.class.isAssignableFrom(result)
        || Flow.Publisher.class.isAssignableFrom(result)
        || result.getName().startsWith("kotlinx.coroutines.")
        || ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null) {
      throw new SettingException(
          "the method must finish its work before it returns, so it cannot return a "
              + result.getSimpleName());
    }
  }

  private @Nullable A annotationOf(Method method, Class<?> type) {
    return AnnotatedElementUtils.findMergedAnnotation(
        AopUtils.getMostSpecificMethod(method, type), annotationType);
  }
}

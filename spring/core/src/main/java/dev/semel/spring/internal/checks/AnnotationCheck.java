package dev.semel.spring.internal.checks;

import dev.semel.internal.settings.SettingException;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Locked;
import dev.semel.spring.RetryOnConflict;
import dev.semel.spring.RunOnce;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Looks at every bean for a Semel annotation that will have no effect, and lists them all. */
final class AnnotationCheck {
  private static final Map<Class<? extends Annotation>, String> ADVISORS =
      Map.of(
          RunOnce.class,
          "semelRunOnceAdvisor",
          Locked.class,
          "semelLockedAdvisor",
          RetryOnConflict.class,
          "semelRetryAdvisor");

  private final Set<String> faults = new TreeSet<>();
  private final ConfigurableListableBeanFactory beans;
  private final boolean servesRequests;

  /** A test may put mocks in place of beans, and those have no proxy on purpose. */
  private final boolean hasMocks;

  /** The classes and methods on which an {@code @Idempotent} stands that guards something. */
  private final Set<Object> inEffect = new HashSet<>();

  AnnotationCheck(ConfigurableListableBeanFactory beans, boolean servesRequests) {
    this.beans = beans;
    this.servesRequests = servesRequests;
    hasMocks =
        Stream.concat(
                Stream.of(beans.getBeanDefinitionNames()), Stream.of(beans.getSingletonNames()))
            .anyMatch(
                name ->
                    name.startsWith("org.springframework.test.context.bean.override.")
                        || name.startsWith("org.springframework.boot.test.mock."));
  }

  void run() {
    beans.getBeanProvider(GuardedHandlers.class).stream()
        .flatMap(handlers -> handlers.all().stream())
        .forEach(
            handler ->
                Stream.of(handler.type(), handler.method())
                    .flatMap(AnnotationCheck::placesOfIdempotent)
                    .forEach(inEffect::add));
    for (String name : beans.getBeanDefinitionNames()) {
      Object bean = instanceOf(name);
      Class<?> type =
          bean != null ? AopProxyUtils.ultimateTargetClass(bean) : beans.getType(name, false);
      if (type != null) {
        check(ClassUtils.getUserClass(type), bean);
      }
      if (bean instanceof Advised proxy && AopUtils.isJdkDynamicProxy(bean)) {
        // A repository has its annotations on an interface that its target does not implement.
        Stream.of(proxy.getProxiedInterfaces()).forEach(face -> check(face, null));
      }
    }
    if (!faults.isEmpty()) {
      throw new SettingException(String.join(System.lineSeparator(), faults));
    }
  }

  /** Null for a bean that is made later or for each use, and for the product of a factory. */
  private @Nullable Object instanceOf(String name) {
    Object bean = beans.getSingleton(name);
    return bean instanceof FactoryBean ? null : bean;
  }

  private void check(Class<?> type, @Nullable Object bean) {
    if (type.getName().startsWith("org.springframework.")
        || !AnnotationUtils.isCandidateClass(type, Idempotent.class)) {
      return;
    }
    checkIdempotent(type, type);
    for (Method method : methodsOf(type)) {
      checkIdempotent(method, type);
      ADVISORS.forEach(
          (annotation, advisor) -> {
            if (AnnotatedElementUtils.hasAnnotation(method, annotation)) {
              String fault =
                  whyNotAdvised(
                      method, hasMocks ? null : bean, beans.getBean(advisor, Advisor.class));
              if (fault != null) {
                add(annotation, method, fault);
              }
              Set<String> callers = SelfCalls.callersOf(method, type);
              if (!callers.isEmpty()) {
                add(
                    annotation,
                    method,
                    "the calls from "
                        + callers
                        + " in the same class go round the bean's proxy. Move the method to another"
                        + " bean.");
              }
            }
          });
    }
  }

  /**
   * A library's bean may name optional classes that are not there. It has no annotation of ours.
   */
  static List<Method> methodsOf(Class<?> type) {
    try {
      return List.of(
          ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS));
    } catch (IllegalStateException cannotBeIntrospected) {
      return List.of();
    }
  }

  /** A controller in a process with no web server gets no request, so none passes unguarded. */
  private void checkIdempotent(AnnotatedElement element, Class<?> type) {
    placesOfIdempotent(element)
        .filter(place -> !inEffect.contains(place))
        .filter(place -> servesRequests || !isController(type))
        .forEach(
            place ->
                add(
                    Idempotent.class,
                    place,
                    "it is on no handler of a write that 'methods' names. Put it"
                        + " on a controller's POST, PUT, PATCH or DELETE method, use"
                        + " semel.paths for other kinds of handler, or use @RunOnce for a"
                        + " service."));
  }

  private static boolean isController(Class<?> type) {
    return MergedAnnotations.from(type, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY).stream()
        .anyMatch(
            found ->
                Controller.class.equals(found.getType())
                    || found.getType().getSimpleName().equals("BasePathAwareController"));
  }

  private static Stream<Object> placesOfIdempotent(AnnotatedElement element) {
    return MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY).stream(
            Idempotent.class)
        .map(MergedAnnotation::getSource)
        .filter(Objects::nonNull);
  }

  private static @Nullable String whyNotAdvised(
      Method method, @Nullable Object bean, Advisor advisor) {
    if ((method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) != 0) {
      return "Spring cannot intercept a method that is private, static or final.";
    }
    if (bean == null) {
      return null;
    }
    Object proxy = bean;
    while (proxy instanceof Advised advised && advised.indexOf(advisor) < 0) {
      proxy = AopProxyUtils.getSingletonTarget(proxy);
    }
    if (!(proxy instanceof Advised)) {
      return "its bean has no proxy. Spring makes none for an aspect, or for a bean that a"
          + " post-processor needs. Move the method to another bean, or inject this one with"
          + " @Lazy.";
    }
    boolean declared =
        !AopUtils.isJdkDynamicProxy(proxy)
            || Stream.of(proxy.getClass().getInterfaces())
                .flatMap(face -> Stream.of(face.getMethods()))
                .anyMatch(
                    each ->
                        each.getName().equals(method.getName())
                            && each.getParameterCount() == method.getParameterCount());
    return declared
        ? null
        : "its bean is proxied by its interfaces, and none has this method. Add it to one, or set"
            + " spring.aop.proxy-target-class=true.";
  }

  private void add(Class<? extends Annotation> annotation, Object place, String fault) {
    String name =
        place instanceof Method method
            ? ClassUtils.getQualifiedMethodName(method)
            : ((Class<?>) place).getName();
    faults.add("@" + annotation.getSimpleName() + " on " + name + " has no effect: " + fault);
  }
}

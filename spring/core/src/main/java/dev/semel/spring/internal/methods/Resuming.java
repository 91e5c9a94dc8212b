package dev.semel.spring.internal.methods;

import dev.semel.ResumeContext;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.operations.Operations;
import dev.semel.internal.recovery.Resumer;
import dev.semel.internal.settings.SettingException;
import dev.semel.spring.RunOnce;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Has this node resume the application's resumable methods, from when the application has started
 * until it begins to stop. It goes by bean definitions, so that it also finds a lazy bean.
 */
final class Resuming implements SmartLifecycle, SmartInitializingSingleton {
  private final ConfigurableListableBeanFactory beans;
  private final AnnotationAdvisor<RunOnce> advisor;
  private final Engine engine;
  private final Map<String, Resumer.Target> targets = new TreeMap<>();
  private volatile boolean running;

  Resuming(
      ConfigurableListableBeanFactory beans, AnnotationAdvisor<RunOnce> advisor, Engine engine) {
    this.beans = beans;
    this.advisor = advisor;
    this.engine = engine;
    // A bean may make a resumable operation long before the application is ready to run it.
    engine.resumer().setPaused(true);
  }

  @Override
  public void afterSingletonsInstantiated() {
    for (String bean : beans.getBeanDefinitionNames()) {
      Class<?> type = targetClassOf(bean);
      if (type != null && AnnotationUtils.isCandidateClass(type, RunOnce.class)) {
        annotatedMethodsOf(type).forEach(method -> add(bean, method, type));
      }
    }
    List<String> names =
        Stream.concat(targets.keySet().stream(), engine.resumer().operations().stream()).toList();
    String tenancy =
        names.isEmpty() || beans.getBean(Operations.class).hasResumeContext()
            ? null
            : Tenancy.signIn(beans);
    if (tenancy != null) {
      throw new SettingException(
          "The application has %s, and a resumed run of '%s' would write to the default tenant. Add a bean of type %s that captures and restores the tenant."
              .formatted(tenancy, names.get(0), ResumeContext.class.getName()));
    }
  }

  @Override
  public void start() {
    targets.forEach(
        (name, target) -> {
          if (!engine.resumer().register(name, target)) {
            throw madeTwice(name);
          }
        });
    targets.clear();
    engine.resumer().setPaused(false);
    running = true;
  }

  @Override
  public void stop() {
    engine.resumer().setPaused(true);
    running = false;
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  private void add(String bean, Method method, Class<?> type) {
    if (advisor.adviceFor(method, type) instanceof RunOnceAdvice advice) {
      ResumableMethod resumable = advice.resumable();
      if (resumable != null
          && targets.put(resumable.name(), resumable.on(() -> beans.getBean(bean))) != null) {
        throw madeTwice(resumable.name());
      }
    }
  }

  /** A scoped bean is called through the proxy that stands for it. */
  private @Nullable Class<?> targetClassOf(String bean) {
    if (ScopedProxyUtils.isScopedTarget(bean) || beans.getBeanDefinition(bean).isAbstract()) {
      return null;
    }
    Class<?> type = AutoProxyUtils.determineTargetClass(beans, bean);
    return type == null || type.getName().startsWith("org.springframework.")
        ? null
        : ClassUtils.getUserClass(type);
  }

  private static Set<Method> annotatedMethodsOf(Class<?> type) {
    try {
      return MethodIntrospector.selectMethods(
          type,
          (ReflectionUtils.MethodFilter)
              method -> AnnotatedElementUtils.hasAnnotation(method, RunOnce.class));
    } catch (IllegalStateException signatureNamesAbsentClass) {
      return Set.of();
    }
  }

  private static SettingException madeTwice(String name) {
    return new SettingException(
        "Two resumable operations are called '"
            + name
            + "', so a node could not tell which one to resume. Give each a name of its own, on one"
            + " bean.");
  }
}

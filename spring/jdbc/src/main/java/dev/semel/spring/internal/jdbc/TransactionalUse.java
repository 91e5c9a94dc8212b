package dev.semel.spring.internal.jdbc;

import dev.semel.Semel;
import dev.semel.spring.Idempotent;
import dev.semel.spring.RunOnce;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds out, before any bean is made, whether the application may have a transactional run. It may
 * if a property or an annotation says so, or if a bean is given {@link Semel} and so can ask for
 * one.
 */
final class TransactionalUse {
  private static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of("semel");
  private static final Pattern NAMES_SEMEL =
      Pattern.compile(Pattern.quote(Semel.class.getName()) + "\\b");

  private TransactionalUse() {}

  static boolean isPossible(ConfigurableListableBeanFactory beans, Environment environment) {
    return isInProperties(environment)
        || Stream.of(beans.getBeanDefinitionNames()).anyMatch(name -> isInBean(beans, name));
  }

  private static boolean isInProperties(Environment environment) {
    List<ConfigurationPropertyName> names =
        new ArrayList<>(List.of(PREFIX.append("transactional")));
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource all) {
        all.stream()
            .filter(PREFIX::isAncestorOf)
            .filter(
                name ->
                    name.getLastElement(ConfigurationPropertyName.Form.UNIFORM)
                        .equals("transactional"))
            .forEach(names::add);
      }
    }
    Binder binder = Binder.get(environment);
    return names.stream()
        .anyMatch(
            name ->
                !binder
                    .bind(name, Bindable.of(String.class))
                    .orElse("false")
                    .equalsIgnoreCase("false"));
  }

  private static boolean isInBean(ConfigurableListableBeanFactory beans, String name) {
    try {
      Class<?> bean = beans.getType(name, false);
      if (bean == null) {
        return false;
      }
      Class<?> type = ClassUtils.getUserClass(bean);
      if (type.getName().startsWith("org.springframework.")
          || type.getName().startsWith("dev.semel.internal.")
          || type.getName().startsWith("dev.semel.spring.internal.")) {
        return false;
      }
      List<Method> methods = List.of(ReflectionUtils.getAllDeclaredMethods(type));
      return isGivenSemel(type, methods)
          || asksForIt(type)
          || methods.stream().anyMatch(TransactionalUse::asksForIt);
    } catch (BeansException
        | IllegalStateException
        | LinkageError
        | TypeNotPresentException unreadable) {
      // Spring can neither inject into such a class nor advise it.
      return false;
    }
  }

  /** The methods include those of a configuration class that make other beans. */
  private static boolean isGivenSemel(Class<?> type, List<Method> methods) {
    List<Type> given = new ArrayList<>();
    ReflectionUtils.doWithFields(type, field -> given.add(field.getGenericType()));
    Stream.concat(methods.stream(), Stream.of(type.getDeclaredConstructors()))
        .forEach(each -> given.addAll(List.of(each.getGenericParameterTypes())));
    return given.stream().anyMatch(each -> NAMES_SEMEL.matcher(each.getTypeName()).find());
  }

  private static boolean asksForIt(AnnotatedElement element) {
    MergedAnnotations annotations =
        MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
    return Stream.concat(annotations.stream(Idempotent.class), annotations.stream(RunOnce.class))
        .map(annotation -> annotation.getBooleanArray("transactional"))
        .anyMatch(flag -> flag.length > 0 && flag[0]);
  }
}

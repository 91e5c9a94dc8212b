package dev.semel.rest.internal;

import dev.semel.Attempt;
import dev.semel.rest.Idempotent;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A resource method.
 *
 * @param verb its HTTP method, or null for a locator, which leads to a sub-resource
 * @param template its path below the base URI, or null if a locator leads to it
 * @param obstacle why its runtime cannot guard it, if it cannot
 * @param onEventLoop whether it is called on a thread that must not block
 */
public record Handler(
    Class<?> type,
    Method method,
    @Nullable String verb,
    @Nullable String template,
    @Nullable String obstacle,
    boolean onEventLoop) {

  /** A class, then its superclasses and interfaces. */
  public static Stream<Class<?>> hierarchyOf(@Nullable Class<?> type) {
    return type == null
        ? Stream.empty()
        : Stream.concat(
            Stream.of(type),
            Stream.concat(
                hierarchyOf(type.getSuperclass()),
                Stream.of(type.getInterfaces()).flatMap(Handler::hierarchyOf)));
  }

  /** The annotations of a method, and then those of the methods that it overrides. */
  public static Stream<Annotation> annotationsOf(Class<?> type, Method method) {
    return hierarchyOf(type)
        .flatMap(each -> Stream.of(each.getDeclaredMethods()))
        .filter(other -> isOverriddenBy(other, method))
        .flatMap(other -> Stream.of(other.getAnnotations()));
  }

  /** The nearest such annotation on a method, or on one that it overrides. */
  public static <A extends Annotation> Optional<A> find(
      Class<A> annotation, Class<?> type, Method method) {
    return annotationsOf(type, method)
        .flatMap(Handler::withItsOwn)
        .filter(annotation::isInstance)
        .map(annotation::cast)
        .findFirst();
  }

  /** The nearest such annotation on a class, or on one of its supertypes. */
  public static <A extends Annotation> Optional<A> find(Class<A> annotation, Class<?> type) {
    return hierarchyOf(type)
        .flatMap(each -> Stream.of(each.getDeclaredAnnotations()))
        .flatMap(Handler::withItsOwn)
        .filter(annotation::isInstance)
        .map(annotation::cast)
        .findFirst();
  }

  /** An application may put {@code @Idempotent} on an annotation of its own. */
  private static Stream<Annotation> withItsOwn(Annotation annotation) {
    return Stream.concat(
        Stream.of(annotation),
        Stream.ofNullable(annotation.annotationType().getAnnotation(Idempotent.class)));
  }

  String name() {
    return type.getName() + "." + method.getName();
  }

  boolean takesAttempt() {
    return List.of(method.getParameterTypes()).contains(Attempt.class);
  }

  /** A parameter whose type is a variable may have any type in the method that overrides it. */
  private static boolean isOverriddenBy(Method above, Method method) {
    if (!above.getName().equals(method.getName())
        || above.getParameterCount() != method.getParameterCount()) {
      return false;
    }
    for (int i = 0; i < method.getParameterCount(); i++) {
      if (above.getParameterTypes()[i] != method.getParameterTypes()[i]
          && !(above.getGenericParameterTypes()[i] instanceof java.lang.reflect.TypeVariable)) {
        return false;
      }
    }
    return true;
  }
}

package dev.semel.spring.internal.methods;

import dev.semel.internal.settings.SettingException;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import org.jspecify.annotations.Nullable;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ClassUtils;

/** How a method that does its work later gives its result. It loads without Reactor. */
enum ReactiveResult {
  MONO,
  /** Spring's proxy turns such a function into a Mono for its advice, and back. */
  SUSPEND;

  /** Null for any other method. */
  static @Nullable ReactiveResult of(Method method) {
    if (method.getReturnType().getName().equals("reactor.core.publisher.Mono")) {
      return MONO;
    }
    return KotlinDetector.isSuspendingFunction(method) ? SUSPEND : null;
  }

  /** The type of the value that comes in the end. {@code Void} if there is none. */
  Type valueOf(Method method, Class<?> owner) {
    if (this == SUSPEND
        && !(KotlinDetector.isKotlinReflectPresent()
            && ClassUtils.isPresent("kotlinx.coroutines.reactor.MonoKt", owner.getClassLoader()))) {
      throw new SettingException(
          "a suspend function needs the dependencies kotlinx-coroutines-reactor and"
              + " kotlin-reflect");
    }
    Type holder =
        this == MONO
            ? method.getGenericReturnType()
            : method.getGenericParameterTypes()[method.getParameterCount() - 1];
    Type value =
        holder instanceof ParameterizedType generic
            ? generic.getActualTypeArguments()[0]
            : Object.class;
    if (value instanceof WildcardType any) {
      value = any.getLowerBounds().length > 0 ? any.getLowerBounds()[0] : any.getUpperBounds()[0];
    }
    if (value.getTypeName().startsWith("kotlinx.coroutines.")) {
      throw new SettingException(
          "the function must give one value, so it cannot return a " + value.getTypeName());
    }
    return value.getTypeName().equals("kotlin.Unit")
        ? Void.class
        : GenericTypeResolver.resolveType(value, owner);
  }
}

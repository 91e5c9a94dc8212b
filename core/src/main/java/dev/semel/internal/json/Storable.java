package dev.semel.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.transaction.SqlStates;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds, in a declared type alone, what shows that its values cannot be stored and read back. */
final class Storable {
  private static final ClassValue<Boolean> ENTITIES =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
              .flatMap(each -> Stream.of(each.getDeclaredAnnotations()))
              .anyMatch(
                  annotation ->
                      annotation.annotationType().getName().equals("jakarta.persistence.Entity"));
        }
      };

  private Storable() {}

  /** Says what is wrong with the type, or gives null. */
  static @Nullable String faultIn(Type type, List<Json> mappers) {
    if (mappers.stream().allMatch(mapper -> cannotMake(mapper, type))) {
      return "the mapper has no way to make one";
    }
    return entityIn(type, new HashSet<>()).map(Storable::entityFault).orElse(null);
  }

  static boolean isEntity(Class<?> type) {
    return ENTITIES.get(type);
  }

  static String entityFault(Class<?> entity) {
    return entity.getSimpleName()
        + " is a JPA entity, and changes to a stored copy of one are never saved";
  }

  private static Optional<Class<?>> entityIn(Type type, Set<Type> seen) {
    if (type instanceof Class<?> plain && isEntity(plain)) {
      return Optional.of(plain);
    }
    Stream<Type> parts = Stream.empty();
    if (type instanceof ParameterizedType generic) {
      parts =
          Stream.concat(
              Stream.of(generic.getRawType()), Stream.of(generic.getActualTypeArguments()));
    } else if (type instanceof Class<?> plain) {
      parts =
          plain.isArray()
              ? Stream.of(plain.getComponentType())
              : Survival.fieldsOf(plain).stream().map(Field::getGenericType);
    }
    return parts.filter(seen::add).flatMap(part -> entityIn(part, seen).stream()).findFirst();
  }

  /** Both Jacksons have an exception of this name for a type that they have no way to make. */
  private static boolean cannotMake(Json mapper, Type type) {
    try {
      var unused = mapper.read("{}".getBytes(UTF_8), type);
      return false;
    } catch (IOException | RuntimeException e) {
      return SqlStates.causes(e)
          .anyMatch(cause -> cause.getClass().getSimpleName().equals("InvalidDefinitionException"));
    }
  }
}

package dev.semel.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the fields of a refusal that no constructor can make again from its message, such as {@code
 * new OverLimit(20)}. Only Semel reads this JSON, so it does not use the application's mapper.
 */
final class ExceptionFields {
  private static final int MOST_BYTES = 2000;
  private static final Mappers MAPPERS = Mappers.of(null, List.of());

  private ExceptionFields() {}

  /** The JSON of each field, by its name. Null unless they all survive it. */
  static @Nullable Map<String, String> of(Throwable thrown) {
    List<Field> fields = fieldsOf(thrown.getClass());
    if (fields.size() != countFields(thrown.getClass())) {
      return null;
    }
    Map<String, String> stored = new LinkedHashMap<>();
    long room = MOST_BYTES;
    try {
      for (Field field : fields) {
        ResultCodec.Kept<Object> kept = codecOf(field).keep(field.get(thrown), room, true);
        if (kept == null) {
          return null;
        }
        room -= kept.stored().length;
        stored.put(field.getName(), new String(kept.stored(), 1, kept.stored().length - 1, UTF_8));
      }
      return stored.size() == fields.size() ? stored : null;
    } catch (IOException
        | IllegalAccessException
        | RuntimeException
        | StackOverflowError
        | LinkageError unfit) {
      return null;
    }
  }

  /** Null if the class no longer has these fields. */
  static @Nullable Exception restore(
      Class<?> type,
      @Nullable String message,
      Map<String, String> stored,
      @Nullable Exception cause) {
    try {
      Exception made = bare(type, message, cause);
      for (Field field : fieldsOf(type)) {
        String json = stored.get(field.getName());
        if (json == null) {
          return null;
        }
        field.set(made, codecOf(field).decode(ResultCodec.ofJson(json.getBytes(UTF_8))));
      }
      return made;
    } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError unfit) {
      return null;
    }
  }

  /** An exception whose own fields are not set yet. */
  private static Exception bare(Class<?> type, @Nullable String message, @Nullable Exception cause)
      throws ReflectiveOperationException {
    Class<?> base = StatusException.baseOf(type);
    if (base != null) {
      return construct(
          type, StatusException.constructorOf(base), StatusException.argumentsFor(message, cause));
    }
    return construct(
        type, Exception.class.getConstructor(String.class, Throwable.class), message, cause);
  }

  /** It runs only a constructor of a superclass, as the JDK's serialization would. */
  private static Exception construct(
      Class<?> type, Constructor<?> ofBase, @Nullable Object... arguments)
      throws ReflectiveOperationException {
    Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
    var constructor =
        (Constructor<?>)
            factory
                .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                .invoke(factory.getMethod("getReflectionFactory").invoke(null), type, ofBase);
    return (Exception) constructor.newInstance(arguments);
  }

  private static List<Field> fieldsOf(Class<?> type) {
    Class<?> base = baseOf(type);
    return Survival.fieldsOf(type).stream()
        .filter(field -> !field.getDeclaringClass().isAssignableFrom(base))
        .toList();
  }

  /** The superclass whose constructor sets its fields, and those above it. */
  private static Class<?> baseOf(Class<?> type) {
    Class<?> status = StatusException.baseOf(type);
    return status != null ? status : Throwable.class;
  }

  /** Those that could not be restored count too: transient ones, and those of the JDK's classes. */
  private static long countFields(Class<?> type) {
    Class<?> base = baseOf(type);
    return Stream.<Class<?>>iterate(type, each -> each != base, Class::getSuperclass)
        .flatMap(each -> Stream.of(each.getDeclaredFields()))
        .filter(field -> !Modifier.isStatic(field.getModifiers()))
        .count();
  }

  private static ResultCodec<Object> codecOf(Field field) {
    return new ResultCodec<>(MAPPERS, field.getGenericType());
  }
}

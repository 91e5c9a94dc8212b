package dev.semel.internal.json;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a field that has a value, and has none when its object is read back from JSON, as with
 * {@code @JsonIgnore}. A resumed run would go on without it. Transient fields do not count.
 */
final class LostFields {
  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return Stream.<Class<?>>iterate(
                  type, each -> each != null && isApplications(each), Class::getSuperclass)
              .flatMap(each -> Stream.of(each.getDeclaredFields()))
              .filter(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
              .filter(field -> !field.isSynthetic() && field.trySetAccessible())
              .toList();
        }
      };

  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  private LostFields() {}

  /** Names the first such field with its class, or gives null. */
  static @Nullable String firstIn(@Nullable Object written, @Nullable Object read) {
    return new LostFields().compare(written, read);
  }

  private @Nullable String compare(@Nullable Object written, @Nullable Object read) {
    if (written == null || read == null || written instanceof Enum || !seen.add(written)) {
      return null;
    }
    if (written instanceof Map<?, ?> before && read instanceof Map<?, ?> after) {
      return firstOf(
          before.entrySet().stream()
              .map(entry -> compare(entry.getValue(), after.get(entry.getKey()))));
    }
    if (written instanceof List<?> before && read instanceof List<?> after) {
      Iterator<?> items = after.iterator();
      return firstOf(
          before.stream().map(item -> items.hasNext() ? compare(item, items.next()) : null));
    }
    if (!written.getClass().equals(read.getClass())) {
      return null;
    }
    return firstOf(
        FIELDS.get(written.getClass()).stream().map(field -> compare(field, written, read)));
  }

  private @Nullable String compare(Field field, Object written, Object read) {
    try {
      Object before = field.get(written);
      Object after = field.get(read);
      Object unset =
          field.getType().isPrimitive()
              ? Array.get(Array.newInstance(field.getType(), 1), 0)
              : null;
      return Objects.equals(after, unset) && !Objects.equals(before, unset) && !isEmpty(before)
          ? field.getDeclaringClass().getSimpleName() + "." + field.getName()
          : compare(before, after);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("The field was made accessible", e);
    }
  }

  /** The JDK's and Jackson's own classes have fields that only cache or configure. */
  private static boolean isApplications(Class<?> type) {
    return !type.getName().matches("(java|com\\.fasterxml|tools\\.jackson)\\..*");
  }

  private static boolean isEmpty(@Nullable Object value) {
    return (value instanceof Collection<?> items && items.isEmpty())
        || (value instanceof Map<?, ?> map && map.isEmpty());
  }

  private static @Nullable String firstOf(Stream<@Nullable String> found) {
    return found.filter(Objects::nonNull).findFirst().orElse(null);
  }
}

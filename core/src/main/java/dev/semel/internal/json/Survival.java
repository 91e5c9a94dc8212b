package dev.semel.internal.json;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a value with the copy that its JSON reads back as, and names the first part that has not
 * survived. Transient fields do not count, and nor does the class of a collection.
 */
final class Survival {
  private static final Pattern LIBRARY =
      Pattern.compile("(java|javax|jdk|sun|kotlin|com\\.fasterxml|tools\\.jackson)\\..*");

  /** Empty for a class of the JDK or of Jackson, which is compared as a whole. */
  private static final ClassValue<Optional<List<Field>>> FIELDS =
      new ClassValue<>() {
        @Override
        protected Optional<List<Field>> computeValue(Class<?> type) {
          return LIBRARY.matcher(type.getName()).matches() || Enum.class.isAssignableFrom(type)
              ? Optional.empty()
              : Optional.of(
                  Stream.<Class<?>>iterate(
                          type,
                          each -> each != null && !LIBRARY.matcher(each.getName()).matches(),
                          Class::getSuperclass)
                      .flatMap(each -> Stream.of(each.getDeclaredFields()))
                      .filter(
                          field ->
                              (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
                      .filter(field -> !field.getName().contains("$") && field.trySetAccessible())
                      .toList());
        }
      };

  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final boolean exact;
  private final Function<Object, String> asJson;

  /**
   * @param exact whether code will go on with the copy as with the value. If not, a slot of type
   *     {@code Object} may come back as JSON has it, such as a {@code Long} as an {@code Integer}.
   * @param asJson puts the items of two sets in one order
   */
  Survival(boolean exact, Function<Object, String> asJson) {
    this.exact = exact;
    this.asJson = asJson;
  }

  /** The fields that a class and its superclasses have of the application's own. */
  static List<Field> fieldsOf(Class<?> type) {
    return FIELDS.get(type).orElse(List.of());
  }

  /** Says what is lost, or gives null. It quotes no value. */
  @Nullable String faultIn(@Nullable Object written, @Nullable Object read) {
    return compare("the value", written, read);
  }

  private @Nullable String compare(String place, @Nullable Object written, @Nullable Object read) {
    if (written == null || read == null) {
      return isNothing(written) && isNothing(read) ? null : lost(place);
    }
    if (exact && losesComparator(written, read)) {
      return place + " has a comparator, which JSON does not keep";
    }
    if (written instanceof Optional<?> before && read instanceof Optional<?> after) {
      return compare(place, before.orElse(null), after.orElse(null));
    }
    if (written instanceof Map<?, ?> before && read instanceof Map<?, ?> after) {
      return compareMaps(place, before, after);
    }
    if (written instanceof Set<?> before && read instanceof Set<?> after) {
      return compareItems(place, sorted(before), sorted(after));
    }
    if (written instanceof Collection<?> before
        && read instanceof Collection<?> after
        && (!exact || !(before instanceof Set))) {
      return compareItems(place, before, after);
    }
    if (written instanceof Object[] before && read instanceof Object[] after) {
      return compareItems(place, Arrays.asList(before), Arrays.asList(after));
    }
    if (!written.getClass().equals(read.getClass()) && !areOneKind(written, read)) {
      boolean asJsonHasIt =
          read instanceof Map
              || read instanceof List
              || read instanceof String
              || read instanceof Number;
      return !exact && asJsonHasIt
          ? null
          : "%s is a %s and comes back as a %s"
              .formatted(
                  place, written.getClass().getSimpleName(), read.getClass().getSimpleName());
    }
    if (FIELDS.get(written.getClass()).isEmpty() || written.getClass().isArray()) {
      return isSameValue(written, read) ? null : lost(place);
    }
    return exact && Storable.isEntity(written.getClass())
        ? Storable.entityFault(written.getClass())
        : compareFields(written, read);
  }

  private @Nullable String compareFields(Object written, Object read) {
    try {
      for (Field field : seen.add(written) ? fieldsOf(written.getClass()) : List.<Field>of()) {
        Object before = field.get(written);
        Object after = field.get(read);
        String fault =
            isPlainAndEqual(before, after)
                ? null
                : compare(
                    "the field "
                        + field.getDeclaringClass().getSimpleName()
                        + "."
                        + field.getName(),
                    before,
                    after);
        if (fault != null) {
          return fault;
        }
      }
      return null;
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("The field was made accessible", e);
    }
  }

  private @Nullable String compareMaps(String place, Map<?, ?> written, Map<?, ?> read) {
    Map<Object, Object> copy = new HashMap<>(read);
    for (Map.Entry<?, ?> entry : written.entrySet()) {
      Object key =
          exact || copy.containsKey(entry.getKey())
              ? entry.getKey()
              : String.valueOf(entry.getKey());
      String fault = compare("an entry in " + place, entry.getValue(), copy.remove(key));
      if (fault != null) {
        return fault;
      }
    }
    return copy.isEmpty() ? null : lost("a key in " + place);
  }

  private @Nullable String compareItems(String place, Collection<?> written, Collection<?> read) {
    if (written.size() != read.size()) {
      return lost("an item in " + place);
    }
    Iterator<?> copies = read.iterator();
    for (Object item : written) {
      String fault =
          compare(
              place.startsWith("an item in ") ? place : "an item in " + place, item, copies.next());
      if (fault != null) {
        return fault;
      }
    }
    return null;
  }

  /**
   * A copy that is not sorted has the items in their order, but finds a key only in its letter
   * case.
   */
  private static boolean losesComparator(Object written, Object read) {
    Comparator<?> own = comparatorOf(written);
    Comparator<?> kept = comparatorOf(read);
    return own != null
        && (kept == null || !kept.getClass().equals(own.getClass()))
        && (read instanceof SortedSet
            || read instanceof SortedMap
            || own.equals(String.CASE_INSENSITIVE_ORDER));
  }

  private static @Nullable Comparator<?> comparatorOf(Object value) {
    if (value instanceof SortedSet<?> set) {
      return set.comparator();
    }
    return value instanceof SortedMap<?, ?> map ? map.comparator() : null;
  }

  private List<Object> sorted(Set<?> items) {
    return items.stream()
        .filter(Objects::nonNull)
        .map(item -> Map.<String, Object>entry(asJson.apply(item), item))
        .sorted(Map.Entry.comparingByKey())
        .map(Map.Entry::getValue)
        .toList();
  }

  /**
   * Jackson picks the class of a tree's node, and the JDK that of a zone or a charset, by the
   * value.
   */
  private static boolean areOneKind(Object written, Object read) {
    return Stream.of(written, read)
            .allMatch(each -> each.getClass().getName().contains(".databind.node."))
        || (written instanceof ZoneId && read instanceof ZoneId);
  }

  /** Most values are, and need no words for their place. */
  private static boolean isPlainAndEqual(@Nullable Object written, @Nullable Object read) {
    return (written instanceof String || written instanceof Number || written instanceof Boolean)
        && written.equals(read);
  }

  private static boolean isSameValue(Object written, Object read) {
    if (written instanceof BigDecimal before && read instanceof BigDecimal after) {
      return before.compareTo(after) == 0
          && (before.scale() == after.scale() || before.scale() < 0);
    }
    // Some classes, such as AtomicLong, have no equals.
    return Objects.deepEquals(written, read) || written.toString().equals(read.toString());
  }

  private static boolean isNothing(@Nullable Object value) {
    return value == null
        || (value instanceof Collection<?> items && items.isEmpty())
        || (value instanceof Map<?, ?> map && map.isEmpty())
        || (value instanceof Optional<?> maybe && maybe.isEmpty())
        || value.getClass().getSimpleName().equals("NullNode");
  }

  private static String lost(String place) {
    return place
        + " does not come back from JSON as it was"
        + (place.startsWith("the field") ? ", and is not transient" : "");
  }
}

package dev.semel.internal.json;

import static com.fasterxml.jackson.databind.SerializationFeature.WRITE_DATES_AS_TIMESTAMPS;
import static com.fasterxml.jackson.databind.SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The mappers that write payloads and results, and those that may have written a stored one.
 *
 * @param own the application's, the preferred one first
 * @param storing the same, as they write and read results and arguments
 * @param former how the application may have written JSON in format 1, or on another version of
 *     Spring Boot
 */
public record Mappers(
    List<Json> own, List<Json> storing, List<Json> former, Map<Type, Optional<String>> faults) {
  /** A value's JSON, and the mapper that wrote it. */
  record Written(Json mapper, byte[] json) {}

  /** A use of a mapper, which may fail. */
  public interface Step<T> {
    T take() throws IOException;
  }

  /**
   * The mappers of an application.
   *
   * @param jackson2 the application's, if it has one
   * @param jackson3 the application's and then its variants, or nothing
   */
  public static Mappers of(@Nullable ObjectMapper jackson2, List<Json> jackson3) {
    // The thread that first uses a mapper may have a class loader that does not see the modules.
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    Supplier<ObjectMapper> standard =
        () -> new ObjectMapper().registerModules(ObjectMapper.findModules(loader));
    Supplier<ObjectMapper> plain = jackson2 != null ? () -> jackson2 : standard;
    List<Json> own = new ArrayList<>(jackson3.stream().limit(1).toList());
    own.add(
        jackson2 != null ? 0 : own.size(),
        new Jackson2(() -> Jackson2.knowingJackson3(plain.get())));
    List<Json> former = new ArrayList<>(jackson3.stream().skip(1).toList());
    former.add(new Jackson2(plain));
    former.add(new Jackson2(standard));
    former.add(
        new Jackson2(
            () ->
                standard
                    .get()
                    .disable(WRITE_DATES_AS_TIMESTAMPS)
                    .disable(WRITE_DURATIONS_AS_TIMESTAMPS)));
    return new Mappers(
        own, own.stream().map(Json::forStore).toList(), former, new ConcurrentHashMap<>());
  }

  /** Why no value of a type can be stored, or null. */
  @Nullable String faultIn(Type type) {
    return faults
        .computeIfAbsent(type, any -> Optional.ofNullable(Storable.faultIn(type, storing)))
        .orElse(null);
  }

  Written write(@Nullable Object value, Type declared) throws IOException {
    return write(own, value, declared);
  }

  Written writeForStore(@Nullable Object value, Type declared) throws IOException {
    return write(storing, value, declared);
  }

  /** Writes with the first mapper that can, or throws as the first did. */
  private static Written write(List<Json> own, @Nullable Object value, Type declared)
      throws IOException {
    try {
      return new Written(own.get(0), own.get(0).write(value, declared));
    } catch (IOException e) {
      for (Json other : own.subList(1, own.size())) {
        byte[] json = orNull(() -> other.write(value, declared));
        if (json != null) {
          return new Written(other, json);
        }
      }
      throw e;
    }
  }

  /** For a mapper that may not suit the type at all. */
  public static <T> @Nullable T orNull(Step<T> step) {
    try {
      return step.take();
    } catch (IOException | RuntimeException | StackOverflowError | LinkageError unsuited) {
      return null;
    }
  }
}

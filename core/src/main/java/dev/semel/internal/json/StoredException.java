package dev.semel.internal.json;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.internal.record.Result;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of an exception: one that has ended a run for good, or a step that was given up.
 * It stands in the place of a result.
 *
 * @param message null if the exception had none
 */
public record StoredException(String className, @Nullable String message) {
  /** It follows the version of {@link ResultCodec}. */
  private static final int VERSION = 0x82;

  private static final int LONGEST_MESSAGE = 500;

  public static StoredException of(Throwable thrown) {
    return new StoredException(thrown.getClass().getName(), thrown.getMessage());
  }

  /** Null if the bytes are a result. */
  public static @Nullable StoredException in(byte[] stored) {
    var in = new ByteReader(stored);
    return stored.length == 0 || in.get() != VERSION
        ? null
        : new StoredException(in.text(), in.get() == 0 ? null : in.text());
  }

  /** What erasure leaves of an exception. Null if the bytes are a result. */
  public static byte @Nullable [] withoutMessage(byte[] stored) {
    StoredException failure = in(stored);
    return failure == null ? null : new StoredException(failure.className(), null).encode();
  }

  /** It is also its own summary, since a duplicate must never take it for a success. */
  public Result asResult() {
    byte[] stored = encode();
    return new Result(stored, () -> stored);
  }

  public byte[] encode() {
    var out = new ByteWriter(128).put(VERSION).text(className).put(message == null ? 0 : 1);
    if (message != null) {
      out.text(message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)));
    }
    return out.toByteArray();
  }

  /**
   * An exception of the same class and message. Null if the class is gone, not allowed, or has no
   * constructor for that.
   */
  public @Nullable Exception madeAgain(Predicate<Class<?>> allowed, ClassLoader loader) {
    try {
      Class<?> type = Class.forName(className, false, loader).asSubclass(Exception.class);
      return Stream.of(type.getDeclaredConstructors())
          .filter(any -> allowed.test(type))
          .map(this::madeBy)
          .filter(again -> again != null && Objects.equals(again.getMessage(), message))
          .findFirst()
          .orElse(null);
    } catch (ClassNotFoundException | ClassCastException | LinkageError gone) {
      return null;
    }
  }

  private @Nullable Exception madeBy(Constructor<?> constructor) {
    List<Class<?>> parameters = List.of(constructor.getParameterTypes());
    if (!(parameters.isEmpty() || parameters.equals(List.of(String.class)))
        || !constructor.trySetAccessible()) {
      return null;
    }
    try {
      return (Exception)
          (parameters.isEmpty() ? constructor.newInstance() : constructor.newInstance(message));
    } catch (ReflectiveOperationException unsuited) {
      return null;
    }
  }
}

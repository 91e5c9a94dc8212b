package dev.semel.internal.json;

import dev.semel.RunFailedException;
import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.internal.record.Result;
import java.lang.reflect.Constructor;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of an exception: one that has ended a run for good, or that a step has thrown. It
 * stands in the place of a result.
 *
 * @param message null if the exception had none
 * @param faithful whether the exception that is made again has the same fields; null before format
 *     3
 * @param fields null unless a refusal needs them: see {@link ExceptionFields}
 */
public record StoredException(
    String className,
    @Nullable String message,
    @Nullable Boolean faithful,
    @Nullable StoredException cause,
    @Nullable Map<String, String> fields) {
  /** It follows the version of {@link ResultCodec}. */
  private static final int VERSION = 0x82;

  private static final int LONGEST_MESSAGE = 500;
  private static final int MOST_CAUSES = 4;
  private static final int FAITHFUL = 1;
  private static final int HAS_FIELDS = 2;

  public static StoredException of(Throwable thrown) {
    return of(thrown, MOST_CAUSES, null);
  }

  /**
   * An exception that ends a run keeps its fields too, since the application makes its answer from
   * them. Others do not: those of a provider's client may hold credentials.
   */
  public static StoredException ofRefusal(Throwable thrown) {
    StoredException plain = of(thrown);
    Map<String, String> fields =
        thrown instanceof RunFailedException || Boolean.TRUE.equals(plain.faithful())
            ? null
            : ExceptionFields.of(thrown);
    StoredException whole = fields == null ? null : of(thrown, MOST_CAUSES, fields);
    return whole != null && whole.madeAgain(any -> true, thrown.getClass().getClassLoader()) != null
        ? whole
        : plain;
  }

  /** A {@link RunFailedException} stands for the exception that it names. */
  public static String classNameOf(Throwable thrown) {
    return thrown instanceof RunFailedException standIn
        ? standIn.exceptionClass()
        : thrown.getClass().getName();
  }

  private static StoredException of(
      Throwable thrown, int causes, @Nullable Map<String, String> fields) {
    if (thrown instanceof RunFailedException standIn) {
      String rest =
          String.valueOf(standIn.getMessage()).substring(standIn.exceptionClass().length());
      return new StoredException(
          standIn.exceptionClass(), rest.isEmpty() ? null : rest.substring(2), false, null, null);
    }
    String text = thrown.getMessage();
    String message =
        text == null ? null : text.substring(0, Math.min(text.length(), LONGEST_MESSAGE));
    StoredException cause =
        thrown.getCause() == null || causes == 0 ? null : of(thrown.getCause(), causes - 1, null);
    var stored = new StoredException(thrown.getClass().getName(), message, false, cause, fields);
    Exception again = stored.madeAgain(any -> true, thrown.getClass().getClassLoader());
    boolean faithful =
        again != null
            && hasSameFields(thrown, again)
            && (thrown.getCause() == null
                || (cause != null
                    && again.getCause() != null
                    && Boolean.TRUE.equals(cause.faithful())));
    return new StoredException(stored.className(), message, faithful, cause, fields);
  }

  /** Null if the bytes are a result. */
  public static @Nullable StoredException in(byte[] stored) {
    var in = new ByteReader(stored);
    if (stored.length == 0 || in.get() != VERSION) {
      return null;
    }
    String className = in.text();
    String message = in.get() == 0 ? null : in.text();
    byte[] rest = in.rest();
    if (rest.length == 0) {
      return new StoredException(className, message, null, null, null);
    }
    var more = new ByteReader(rest);
    int flags = more.get();
    Map<String, String> fields = (flags & HAS_FIELDS) == 0 ? null : fieldsIn(more);
    return new StoredException(
        className, message, (flags & FAITHFUL) != 0, in(more.rest()), fields);
  }

  private static Map<String, String> fieldsIn(ByteReader in) {
    Map<String, String> fields = new LinkedHashMap<>();
    for (long left = in.number(); left > 0; left--) {
      fields.put(in.text(), in.text());
    }
    return fields;
  }

  /** What erasure leaves of an exception. Null if the bytes are a result. */
  public static byte @Nullable [] withoutMessage(byte[] stored) {
    StoredException failure = in(stored);
    return failure == null
        ? null
        : new StoredException(failure.className(), null, false, null, null).encode();
  }

  /** It is also its own summary, since a duplicate must never take it for a success. */
  public Result asResult() {
    byte[] stored = encode();
    return new Result(stored, () -> stored);
  }

  public byte[] encode() {
    var out = new ByteWriter(128).put(VERSION).text(className).put(message == null ? 0 : 1);
    if (message != null) {
      out.text(message);
    }
    out.put((Boolean.TRUE.equals(faithful) ? FAITHFUL : 0) | (fields == null ? 0 : HAS_FIELDS));
    if (fields != null) {
      out.number(fields.size());
      fields.forEach((name, json) -> out.text(name).text(json));
    }
    return out.put(cause == null ? new byte[0] : cause.encode()).toByteArray();
  }

  /**
   * Whether code that catches the exception which was made again will decide as it did on the
   * first.
   */
  public boolean isFaithful(@Nullable Exception again) {
    return again != null
        && (faithful != null ? faithful : Survival.fieldsOf(again.getClass()).isEmpty());
  }

  /**
   * An exception of the same class and message. Null if the class is gone, not allowed, or cannot
   * be made so.
   */
  public @Nullable Exception madeAgain(Predicate<Class<?>> allowed, @Nullable ClassLoader loader) {
    try {
      Class<?> type = Class.forName(className, false, loader).asSubclass(Exception.class);
      if (!allowed.test(type)) {
        return null;
      }
      Exception behind = cause == null ? null : cause.madeAgain(any -> true, loader);
      Stream<Exception> made =
          fields != null
              ? Stream.ofNullable(ExceptionFields.restore(type, message, fields, behind))
              : Stream.of(type.getDeclaredConstructors())
                  .sorted(Comparator.comparing(constructor -> -constructor.getParameterCount()))
                  .flatMap(constructor -> Stream.ofNullable(madeBy(constructor, behind)));
      return made.filter(again -> Objects.equals(again.getMessage(), message))
          .findFirst()
          .orElse(null);
    } catch (ClassNotFoundException | ClassCastException | LinkageError gone) {
      return null;
    }
  }

  /** It takes a constructor with no parameter, or with the message and perhaps the cause. */
  private @Nullable Exception madeBy(Constructor<?> constructor, @Nullable Exception behind) {
    Class<?>[] parameters = constructor.getParameterTypes();
    boolean takesCause =
        parameters.length == 2 && behind != null && parameters[1].isInstance(behind);
    if ((parameters.length > 1 && !takesCause)
        || (parameters.length > 0 && parameters[0] != String.class)
        || !constructor.trySetAccessible()) {
      return null;
    }
    try {
      var made =
          (Exception)
              constructor.newInstance(
                  Arrays.copyOf(new Object[] {message, behind}, parameters.length));
      return behind == null || made.getCause() != null ? made : (Exception) made.initCause(behind);
    } catch (ReflectiveOperationException | IllegalStateException unsuited) {
      return null;
    }
  }

  private static boolean hasSameFields(Throwable thrown, Throwable again) {
    if (thrown instanceof SQLException before && again instanceof SQLException after) {
      return Objects.equals(before.getSQLState(), after.getSQLState())
          && before.getErrorCode() == after.getErrorCode();
    }
    return Survival.fieldsOf(thrown.getClass()).isEmpty()
        || Boolean.TRUE.equals(
            Mappers.orNull(
                () -> new Survival(true, String::valueOf).faultIn(thrown, again) == null));
  }
}

package dev.semel.internal.operations;

import dev.semel.RunFailedException;
import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.internal.engine.Result;
import dev.semel.internal.engine.ResumePolicy;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of an exception that has ended a run for good. It stands in the place of a
 * result.
 *
 * @param message null if the exception had none
 */
record FinalFailure(String className, @Nullable String message) {
  /** It follows the version of {@link ResultCodec}. */
  private static final int VERSION = 0x82;

  private static final int LONGEST_MESSAGE = 500;

  /** A failure is also its own summary, since a duplicate must never take it for a success. */
  static Result resultOf(Throwable thrown) {
    byte[] stored = new FinalFailure(thrown.getClass().getName(), thrown.getMessage()).encode();
    return new Result(stored, () -> stored);
  }

  /** What erasure leaves of a failure. Null if the bytes are a result. */
  static byte @Nullable [] withoutMessage(byte[] stored) {
    FinalFailure failure = in(stored);
    return failure == null ? null : new FinalFailure(failure.className(), null).encode();
  }

  /** Null if the bytes are a result. */
  static @Nullable FinalFailure in(byte[] stored) {
    var in = new ByteReader(stored);
    return stored.length == 0 || in.get() != VERSION
        ? null
        : new FinalFailure(in.text(), in.get() == 0 ? null : in.text());
  }

  /** The exception again. A stored name makes no class but one that the application has listed. */
  Exception toException(@Nullable ResumePolicy policy, ClassLoader loader) {
    try {
      Class<? extends Exception> type =
          Class.forName(className, false, loader).asSubclass(Exception.class);
      if (policy != null && policy.endsRun(type)) {
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
          Exception again = madeBy(constructor);
          if (again != null && Objects.equals(again.getMessage(), message)) {
            return again;
          }
        }
      }
    } catch (ClassNotFoundException | ClassCastException | LinkageError renamed) {
      return new RunFailedException(className, message);
    }
    return new RunFailedException(className, message);
  }

  private byte[] encode() {
    var out = new ByteWriter(128).put(VERSION).text(className).put(message == null ? 0 : 1);
    if (message != null) {
      out.text(message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)));
    }
    return out.toByteArray();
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

package dev.semel.internal.steps;

import dev.semel.internal.run.Interruption;
import dev.semel.internal.run.MisuseException;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One call of a step, in the form that all of {@link Steps}' methods come to.
 *
 * @param type of the result; {@code Void} for a step that has none
 */
public record Step(Kind kind, String name, Type type, Options options) {
  /** The three kinds. */
  public enum Kind {
    IN_TRANSACTION,
    IDEMPOTENT,
    AT_MOST_ONCE;

    String word() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /**
   * What the application has said of the system that a step calls.
   *
   * @param harmless the exceptions which show that one call did nothing
   * @param finals those which show that no call under the step's key did anything
   * @param keyKeptFor null unless it is stated
   */
  public record Options(
      List<Class<? extends Throwable>> harmless,
      List<Class<? extends Throwable>> finals,
      @Nullable Duration keyKeptFor) {
    static final Options NONE = new Options(List.of(), List.of(), null);
  }

  Step named(String other) {
    return new Step(kind, other, type, options);
  }

  boolean isHarmless(Throwable thrown) {
    return isAmong(options.harmless(), thrown);
  }

  boolean isFinalAnswer(Throwable thrown) {
    return isAmong(options.finals(), thrown);
  }

  /** Semel's own errors never count, whatever they extend. */
  private static boolean isAmong(List<Class<? extends Throwable>> types, Throwable thrown) {
    return !(thrown instanceof MisuseException || thrown instanceof Interruption.Stop)
        && types.stream().anyMatch(type -> type.isInstance(thrown));
  }
}

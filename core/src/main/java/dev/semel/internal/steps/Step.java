package dev.semel.internal.steps;

import java.lang.reflect.Type;
import java.util.List;
import java.util.Locale;

/**
 * One call of a step, in the form that all of {@link Steps}' methods come to.
 *
 * @param type of the result; {@code Void} for a step that has none
 * @param harmless the exceptions which show that an {@code atMostOnce} step did nothing
 */
public record Step(Kind kind, String name, Type type, List<Class<? extends Throwable>> harmless) {
  /** The three kinds. */
  public enum Kind {
    IN_TRANSACTION,
    IDEMPOTENT,
    AT_MOST_ONCE;

    String word() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }
}

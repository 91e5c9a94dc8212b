package dev.semel.internal.steps;

import dev.semel.internal.json.Mappers;
import dev.semel.internal.json.ResultCodec;
import dev.semel.internal.run.MisuseException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes the results of steps. One that could not be given back as it is, is an error. */
record StepResults(Mappers mappers, long limit) {
  private static final String CURE =
      "Return a plain value that the mapper can both write and read, such as a record or an id.";

  /** Throws before a step runs, if its declared type shows that its result could not be kept. */
  void requireStorable(Step step) {
    try {
      if (!step.type().equals(Void.class)) {
        codecOf(step).requireStorable();
      }
    } catch (ResultCodec.Unreadable fault) {
      throw unreadable(step, fault);
    }
  }

  ResultCodec.Kept<Object> keep(Step step, @Nullable Object result) {
    ResultCodec.Kept<Object> kept;
    try {
      kept = codecOf(step).keep(result, limit, true);
    } catch (ResultCodec.Unreadable fault) {
      throw unreadable(step, fault);
    } catch (IOException | RuntimeException | StackOverflowError | LinkageError e) {
      throw StepNames.misused(
          step.name(), "has a result that cannot be written as JSON. " + CURE, e);
    }
    if (kept == null) {
      throw StepNames.misused(
          step.name(),
          "has a result of more than "
              + limit
              + " bytes. Return less, such as an id, or raise 'max-response'.");
    }
    return kept;
  }

  ResultCodec<Object> codecOf(Step step) {
    return new ResultCodec<>(mappers, step.type());
  }

  private static MisuseException unreadable(Step step, ResultCodec.Unreadable fault) {
    return StepNames.misused(
        step.name(),
        "has a result that cannot be read back as %s, because %s. %s"
            .formatted(step.type().getTypeName(), fault.getMessage(), CURE));
  }
}

package dev.semel.internal.steps;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.json.Mappers;
import dev.semel.internal.json.ResultCodec;
import dev.semel.internal.json.StoredException;
import dev.semel.internal.record.StepEntry;
import dev.semel.internal.run.ExceptionClasses;
import dev.semel.store.StoreException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes and reads the results of steps. One that could not be given back whole is an error. */
record StepResults(Mappers mappers, Journal journal) {
  byte[] encode(Step step, @Nullable Object result) {
    long limit = journal.policy().maxResult();
    byte[] stored;
    try {
      stored =
          new ResultCodec<>(mappers, step.type())
              .encodeWhole(
                  result,
                  limit,
                  fault -> {
                    throw StepNames.misused(
                        step.name(),
                        "has a result that cannot be read back as %s, because %s. Return a type that the mapper can both write and read, such as a record."
                            .formatted(step.type().getTypeName(), fault.getMessage()));
                  });
    } catch (IOException | StackOverflowError | LinkageError e) {
      throw StepNames.misused(
          step.name(),
          "has a result that cannot be written as JSON. Return a plain value, such as a record or"
              + " an id.",
          e);
    }
    if (stored == null) {
      throw StepNames.misused(
          step.name(),
          "has a result of more than "
              + limit
              + " bytes. Return less, such as an id, or raise 'max-response'.");
    }
    return stored;
  }

  /**
   * What a step that was given up threw. If that cannot be made again, the run cannot take the same
   * way.
   */
  Exception exceptionOf(Step step, StepEntry givenUp) {
    String type = "an exception";
    try {
      StoredException stored = requireNonNull(StoredException.in(journal.resultOf(givenUp)));
      type = stored.className();
      Exception again = stored.madeAgain(any -> true, ExceptionClasses.loaderFor(journal.policy()));
      if (again != null) {
        return again;
      }
    } catch (StoreException unreadable) {
      type += " that this node cannot decrypt";
    }
    journal.resultIsUnreadable();
    return StepNames.misused(
        step.name(),
        "threw %s in an earlier try, which went on without it, and that cannot be thrown again. An operator must settle the run. Catch such an exception inside the step, and return a result."
            .formatted(type));
  }

  @Nullable Object decode(Step step, StepEntry done) {
    if (step.type().equals(Void.class)) {
      return null;
    }
    try {
      return new ResultCodec<>(mappers, step.type()).decode(journal.resultOf(done));
    } catch (ResultCodec.Unreadable | StoreException e) {
      journal.resultIsUnreadable();
      throw StepNames.misused(
          step.name(),
          "is done, but its stored result cannot be read as %s, because %s. It is kept: deploy code that can read it, and resume the run."
              .formatted(step.type().getTypeName(), e.getMessage()));
    }
  }
}

package dev.semel.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.semel.Outcome;
import dev.semel.internal.json.ResultCodec;
import dev.semel.internal.record.Result;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes and reads the results of one operation. One that cannot be kept is logged, and not stored.
 */
record OperationResults<T>(String name, ResultCodec<T> codec, long limit, Set<String> reported) {
  private static final Logger log = LoggerFactory.getLogger(GuardedOperation.class);

  Result toStore(@Nullable T value, String reference) {
    byte[] whole = null;
    try {
      ResultCodec.Kept<T> kept = codec.keep(value, limit, false);
      whole = kept == null ? null : kept.stored();
    } catch (ResultCodec.Unreadable fault) {
      reportUnreadable(fault);
    } catch (IOException | RuntimeException | StackOverflowError | LinkageError e) {
      log.error(
          "The result of '{}' cannot be written as JSON, so it is not stored: reference {}",
          name,
          reference,
          e);
    }
    return new Result(whole, () -> new byte[0]);
  }

  /** An operator's result has no limit, and is refused if it cannot be written. */
  byte[] ofOperator(@Nullable T value) {
    try {
      return requireNonNull(codec.keep(value, Long.MAX_VALUE, false)).stored();
    } catch (IOException e) {
      throw new IllegalArgumentException("The result cannot be written as JSON and read back", e);
    }
  }

  /**
   * Throws {@link IllegalArgumentException} for an operator's JSON that duplicates could not be
   * given.
   */
  void requireResult(byte[] json) {
    try {
      codec.requireExact(json);
    } catch (ResultCodec.Unreadable e) {
      throw new IllegalArgumentException(
          "The result is no " + codec.type().getTypeName() + ", because " + e.getMessage() + ".",
          e);
    }
  }

  Outcome<T> replay(byte[] stored, String reference) {
    try {
      return new Outcome.Done<>(codec.decode(stored), true);
    } catch (ResultCodec.Unreadable e) {
      log.error(
          "The stored result of '{}' cannot be read as {}, because {}: reference {}",
          name,
          codec.type().getTypeName(),
          e.getMessage(),
          reference);
      return new Outcome.NotStored<>();
    }
  }

  private void reportUnreadable(ResultCodec.Unreadable fault) {
    if (reported.add(name)) {
      log.error(
          "The result of '{}' cannot be read back as {}, because {}. Its duplicates will get"
              + " NotStored. Return a type that the mapper can both write and read, such as a"
              + " record.",
          name,
          codec.type().getTypeName(),
          fault.getMessage());
    }
  }
}

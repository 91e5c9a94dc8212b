package dev.semel;

import dev.semel.store.StoreException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The calls for an engineer on call that are the same for requests and for operations. Each change
 * is logged with who made it. Semel implements this, and may add methods.
 *
 * <p>Calls throw {@link StoreException} if the store fails or lacks what they need, or the record
 * cannot be read, and {@link IllegalArgumentException} for text that is not a reference.
 */
public interface RecordAccess {
  /** Where a record stands. Empty if there is none. */
  Optional<RecordStatus> find(String reference);

  /** Frees a key, so that its next call runs. False if there is no record, or it is running. */
  boolean forget(String reference);

  /**
   * The runs of all nodes whose outcome nobody knows yet, oldest first.
   *
   * @param after {@link RecordPage#next} of the page before, or null for the first
   * @param limit from 1 to 1,000
   */
  default RecordPage unsettled(@Nullable String after, int limit) {
    throw notSemels();
  }

  /**
   * Drops a stored response or result and keeps its key, so that a retry neither gets it nor runs.
   * False unless the record is completed.
   */
  default boolean erase(String reference) {
    throw notSemels();
  }

  /**
   * Gives a resumable operation a new round of tries, the first of them at once. False unless the
   * record is a lapsed run of one. A request is resumed only by its retry.
   */
  default boolean resume(String reference) {
    throw notSemels();
  }

  /**
   * Settles a step that is in doubt as done, and lets its run go on. False unless the record is
   * lapsed and that step is in doubt, or has a result from an earlier call of this.
   *
   * @param resultJson what the step would have returned, or {@code null} as JSON if it has no
   *     result
   */
  default boolean resolveStep(String reference, String step, String resultJson) {
    throw notSemels();
  }

  /**
   * Settles a step that is in doubt as not done, so that it runs again. Call it only when the old
   * call can no longer land. False unless the record is lapsed and that step is in doubt.
   */
  default boolean forgetStep(String reference, String step) {
    throw notSemels();
  }

  /** The same calls, logged as made by this person or program. */
  default RecordAccess by(String who) {
    throw notSemels();
  }

  private static UnsupportedOperationException notSemels() {
    return new UnsupportedOperationException("Only Semel's own records have this call");
  }
}

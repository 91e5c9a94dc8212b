package dev.semel;

import dev.semel.store.StoreException;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The calls for an engineer on call that are the same for requests and for operations. Each change
 * is logged with who made it. Semel implements this, and may add methods.
 *
 * <p>Calls throw {@link StoreException} if the store fails or the record cannot be read, and {@link
 * IllegalArgumentException} for text that is not a reference.
 */
public interface RecordAccess {
  /** Where a record stands. Empty if there is none. */
  Optional<RecordStatus> find(String reference);

  /**
   * Frees the key of an unsettled run, so that its next call runs. False if the run is settled or
   * running, or has no record.
   */
  boolean forget(String reference);

  /**
   * The same for a record that may be settled. Its work has then been done, and its next call does
   * it again.
   */
  boolean forgetSettled(String reference);

  /**
   * The runs of all nodes whose outcome nobody knows yet, oldest first.
   *
   * @param after {@link RecordPage#next} of the page before, or null for the first
   * @param limit from 1 to 1,000
   */
  RecordPage unsettled(@Nullable String after, int limit);

  /**
   * The same for the runs that a filter picks. It reads the list from {@code after} until the page
   * is full.
   */
  RecordPage unsettled(RunFilter filter, @Nullable String after, int limit);

  /**
   * Drops a stored response or result and keeps its key, so that a retry neither gets it nor runs.
   * False unless the record is completed.
   */
  boolean erase(String reference);

  /**
   * Gives a resumable operation a new round of tries, the first of them at once. False unless the
   * record is a lapsed run of one. A request is resumed only by its retry.
   */
  boolean resume(String reference);

  /**
   * Settles a step that is in doubt as done, and lets its run go on. False unless the record is
   * lapsed and that step is in doubt, or has a result from an earlier call of this.
   *
   * @param resultJson what the step would have returned, or {@code null} as JSON if it has no
   *     result
   */
  boolean resolveStep(String reference, String step, String resultJson);

  /**
   * Settles a step that is in doubt as not done, so that it runs again. Call it only when the old
   * call can no longer land. False unless the record is lapsed and that step is in doubt.
   */
  boolean forgetStep(String reference, String step);

  /**
   * Has a resumable run take no further step, run its undos, and end with a {@link
   * RunCancelledException}. False unless the record is lapsed, and each step that may have taken
   * effect has a result.
   */
  boolean cancel(String reference);

  /** The same calls, logged as made by this person or program. */
  RecordAccess by(String who);

  /**
   * The same calls, but a change is made only if the record still has this {@linkplain
   * RecordStatus#version version}. Only through these can a resolution be corrected.
   */
  RecordAccess asSeen(String version);

  /** The same calls, which tell this why, in a sentence, whenever they return false. */
  RecordAccess onRefusal(Consumer<String> reason);
}

package dev.semel;

import dev.semel.store.StoreException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Work that runs at most once for each key. It is immutable, and safe to share between threads.
 * Semel implements this, and may add methods.
 *
 * @param <T> the type of the result
 */
public interface Operation<T> {
  /**
   * The work itself.
   *
   * @param <T> the type of the result
   * @param <E> what it may throw
   */
  @FunctionalInterface
  interface Work<T, E extends Exception> {
    /** Does the work. The result may be null. */
    @Nullable T run(Attempt attempt) throws E;
  }

  /**
   * This operation with a setting of its own: {@code retention}, {@code unsettled-retention},
   * {@code lease}, {@code max-run}, {@code wait}, {@code unknown-outcome}, {@code fail-on}, {@code
   * store-down}, {@code max-response}, {@code ignore-fields}, {@code transactional} or {@code
   * isolation}.
   *
   * @throws IllegalArgumentException for another name, or a bad value
   */
  Operation<T> with(String setting, String value);

  /**
   * This operation with one more exception that means that nothing happened, and so frees the key.
   * Subclasses count, and causes do not. Any other exception leaves the outcome unknown.
   */
  Operation<T> releasingOn(Class<? extends Throwable> type);

  /**
   * Runs the work, unless this key has had its run.
   *
   * @throws E whatever the work throws
   * @throws IllegalArgumentException if the key is null or blank
   * @throws CommitException if the operation is transactional, and its commit fails
   */
  <E extends Exception> Outcome<T> run(String key, Work<T, E> work) throws E;

  /**
   * The same, but a key that comes back with another payload is {@link Outcome.KeyReused}. Payloads
   * are compared as JSON values, without null members and without those in {@code ignore-fields}.
   */
  <E extends Exception> Outcome<T> run(String key, Object payload, Work<T, E> work) throws E;

  /**
   * Where a key stands. Empty if it has no record.
   *
   * @throws StoreException if the store fails, here and in the two calls below
   */
  Optional<RecordStatus> find(String key);

  /**
   * Gives a lost run the result that its duplicates will get. False unless its outcome is unknown.
   */
  boolean resolve(String key, @Nullable T result);

  /**
   * Frees the key of a run in doubt, so that its next delivery runs. False for any other: see
   * {@link OperationRecords#forgetSettled}.
   */
  boolean forget(String key);

  /** This operation's records by their references, with the list of those that are unsettled. */
  OperationRecords<T> records();
}

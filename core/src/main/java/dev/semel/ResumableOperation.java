package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * An operation whose runs finish by themselves. Its argument is stored with the claim, and any node
 * that has the operation resumes a run that was cut off or has thrown. It is safe to share between
 * threads. Semel implements this, and may add methods.
 *
 * <p>Give it its settings in the statement that makes it. Each call returns a changed copy, and
 * runs in the background go by the copy that was made last.
 *
 * @param <A> the type of the argument
 * @param <T> the type of the result
 */
public interface ResumableOperation<A, T> {
  /**
   * The work itself, which does all that must not be repeated in {@linkplain Attempt#steps steps}.
   *
   * @param <A> the type of the argument
   * @param <T> the type of the result
   */
  @FunctionalInterface
  interface Work<A, T> {
    /** Does the work. The result may be null. */
    @Nullable T run(A argument, Attempt attempt) throws Exception;
  }

  /**
   * This operation with a setting of its own: {@code retention}, {@code unsettled-retention},
   * {@code lease}, {@code max-run}, {@code wait}, {@code max-response}, {@code ignore-fields},
   * {@code isolation}, {@code max-resumes} or {@code resume-pause}.
   *
   * @throws IllegalArgumentException for another name, or a bad value
   */
  ResumableOperation<A, T> with(String setting, String value);

  /**
   * This operation with one more exception that ends a run for good. Subclasses count, and causes
   * do not. Duplicates get an exception of the same class, message and fields if those can be
   * stored as JSON, and else a {@link RunFailedException}. Any other exception leaves the run
   * resumable.
   */
  ResumableOperation<A, T> failingOn(Class<? extends Exception> type);

  /**
   * Runs or resumes the work, unless this key's run is finished. A key that comes back with another
   * argument is {@link Outcome.KeyReused}. What the work throws is thrown here, a checked exception
   * as the cause of a {@link java.util.concurrent.CompletionException}.
   *
   * @throws IllegalArgumentException if the key is null or blank, or the argument cannot be stored
   * @throws IllegalStateException inside a caller's transaction
   */
  Outcome<T> run(String key, A argument);

  /** This operation's records, for an engineer on call. */
  OperationRecords<T> records();
}

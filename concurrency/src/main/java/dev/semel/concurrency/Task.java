package dev.semel.concurrency;

/**
 * Work under a lock or a retry.
 *
 * @param <T> the type of the result
 * @param <E> what it may throw
 */
@FunctionalInterface
public interface Task<T, E extends Throwable> {
  /** Does the work. */
  T run() throws E;
}

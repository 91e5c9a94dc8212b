package dev.semel;

import com.fasterxml.jackson.core.type.TypeReference;

/**
 * Runs functions at most once, for queue consumers and other code that has no HTTP request. Keep
 * one for the whole application. Semel implements this, and may add methods.
 *
 * <pre>{@code
 * Operation<Receipt> charge = semel.operation("charge", Receipt.class);
 * Outcome<Receipt> outcome = charge.run(message.id(), attempt -> bank.charge(message));
 * }</pre>
 */
public interface Semel extends AutoCloseable {
  /** Starts with the default settings. */
  static SemelBuilder builder() {
    return new SemelBuilder();
  }

  /**
   * An operation whose results are stored as JSON. Records are named after it, so a new name
   * forgets its keys. Use {@code Void.class} for work with no result.
   *
   * @throws IllegalArgumentException if the name is blank
   */
  <T> Operation<T> operation(String name, Class<T> resultType);

  /** The same for a generic type, given as {@code new TypeReference<List<Receipt>>() {}}. */
  <T> Operation<T> operation(String name, TypeReference<T> resultType);

  /**
   * An operation that finishes by itself after a crash or an exception. From now on this node
   * resumes its runs, whichever node began them, so make it once, when the application starts.
   *
   * @throws IllegalArgumentException if there is one of this name already, the argument's type
   *     cannot be stored, or the store cannot keep steps
   */
  <A, T> ResumableOperation<A, T> resumable(
      String name, Class<A> argumentType, Class<T> resultType, ResumableOperation.Work<A, T> work);

  /** The same for generic types. */
  <A, T> ResumableOperation<A, T> resumable(
      String name,
      TypeReference<A> argumentType,
      TypeReference<T> resultType,
      ResumableOperation.Work<A, T> work);

  /** Waits up to {@code shutdown-wait} for runs to be recorded, and closes what it opened. */
  @Override
  void close();
}

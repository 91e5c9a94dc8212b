package dev.semel;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What became of a call to an {@link Operation}. No kind will be added, so a switch may cover all.
 *
 * @param <T> the type of the result
 */
public sealed interface Outcome<T> {
  /**
   * The work is done. Acknowledge the message.
   *
   * @param <T> the type of the result
   * @param result what the work returned
   * @param replayed whether an earlier call did the work
   */
  record Done<T>(@Nullable T result, boolean replayed) implements Outcome<T> {}

  /**
   * An earlier call did the work, but its result could not be kept or read. Acknowledge the
   * message.
   *
   * @param <T> the type of the result
   */
  record NotStored<T>() implements Outcome<T> {}

  /**
   * Another call is doing the work, and may yet fail. Have the message delivered again.
   *
   * @param <T> the type of the result
   * @param retryAfter how long to wait first
   */
  record InProgress<T>(Duration retryAfter) implements Outcome<T> {}

  /**
   * The store failed, so this call did nothing, or for a resumable operation only steps that will
   * not be repeated. Have the message delivered again.
   *
   * @param <T> the type of the result
   * @param retryAfter how long to wait first
   */
  record StoreUnavailable<T>(Duration retryAfter) implements Outcome<T> {}

  /**
   * The key was used with another payload, so this call did nothing. Set the message aside.
   *
   * @param <T> the type of the result
   */
  record KeyReused<T>() implements Outcome<T> {}

  /**
   * An earlier call began, and nobody knows what it did. Set the message aside for an operator.
   *
   * @param <T> the type of the result
   * @param reference names the record in the log
   */
  record Unknown<T>(String reference) implements Outcome<T> {}
}

package dev.semel;

import com.fasterxml.jackson.core.type.TypeReference;
import java.sql.Connection;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a run that are not repeated when it is resumed. A resumed run starts from the top,
 * and each step that is done returns its stored result. Semel implements this, and may add methods.
 *
 * <pre>{@code
 * Steps steps = attempt.steps();
 * long row = steps.inTransaction("open", Long.class, connection -> ledger.open(order));
 * Charge charge = steps.idempotent("charge", Charge.class, key -> provider.charge(order, key));
 * steps.atMostOnce("mail", key -> mail.send(order, charge));
 * }</pre>
 *
 * <p>Steps go by name, one at a time, and a name may stand once in a run. Results are stored as
 * JSON, and every try gets the stored copy. A resumed run must come to the steps that it has taken
 * before it takes a new one, and else waits for an operator. A step throws an unchecked exception
 * of Semel's when its run must stop, as when the store fails. Let it pass: the run's later steps
 * throw too, and its result is dropped.
 */
public interface Steps {
  /**
   * Writes to the database that holds the store, exactly once: the result commits with the writes.
   * In Spring, {@code JdbcTemplate} and JPA join the transaction.
   */
  <T extends @Nullable Object, E extends Exception> T inTransaction(
      String name, Class<T> type, Work<Connection, T, E> work) throws E;

  /** The same for a generic type. */
  <T extends @Nullable Object, E extends Exception> T inTransaction(
      String name, TypeReference<T> type, Work<Connection, T, E> work) throws E;

  /** The same with no result. */
  <E extends Exception> void inTransaction(String name, Action<Connection, E> work) throws E;

  /**
   * A call that honours a key, or is harmless to repeat. If it is cut off it runs again, and gets
   * the same UUID on every try.
   */
  <T extends @Nullable Object, E extends Exception> T idempotent(
      String name, Class<T> type, Work<String, T, E> work) throws E;

  /** The same for a generic type. */
  <T extends @Nullable Object, E extends Exception> T idempotent(
      String name, TypeReference<T> type, Work<String, T, E> work) throws E;

  /** The same with no result. */
  <E extends Exception> void idempotent(String name, Action<String, E> work) throws E;

  /**
   * A call that must not be repeated. It gets a UUID like an idempotent step. If it is cut off or
   * throws, the step is in doubt, and the run waits for an operator.
   */
  <T extends @Nullable Object, E extends Exception> T atMostOnce(
      String name, Class<T> type, Work<String, T, E> work) throws E;

  /** The same for a generic type. */
  <T extends @Nullable Object, E extends Exception> T atMostOnce(
      String name, TypeReference<T> type, Work<String, T, E> work) throws E;

  /** The same with no result. */
  <E extends Exception> void atMostOnce(String name, Action<String, E> work) throws E;

  /** The same with a check, which is asked in place of an operator. */
  <T extends @Nullable Object, E extends Exception> T atMostOnce(
      String name, Class<T> type, Work<String, T, E> work, Check<T> check) throws E;

  /** The same for a generic type. */
  <T extends @Nullable Object, E extends Exception> T atMostOnce(
      String name, TypeReference<T> type, Work<String, T, E> work, Check<T> check) throws E;

  /**
   * These steps with one more exception that means that this call of a step did nothing, as when it
   * could not connect. An {@code atMostOnce} step may then run again. Subclasses count, and causes
   * do not.
   */
  Steps harmlessOn(Class<? extends Throwable> type);

  /**
   * These steps with one more exception that is the provider's final answer, such as a declined
   * card. It shows that no call under the step's key has taken effect or will, so the run may go on
   * without the step. An exception in {@code failOn} is always such an answer. Subclasses count,
   * and causes do not.
   */
  Steps finalOn(Class<? extends Throwable> type);

  /**
   * These steps for a provider that remembers a key for this long. An idempotent step that is still
   * unfinished after that time is in doubt. Default: 24 hours, or {@code retention} if that is
   * shorter.
   */
  Steps keyKeptFor(Duration span);

  /**
   * Registers a call that takes back what the steps so far have done. If the run ends with a {@code
   * failOn} exception, or is cancelled, its undos run in reverse order. Each is an idempotent step
   * with a key of its own.
   */
  void undo(String name, Action<String, ?> work);

  /** The same for writes, which commit exactly once, like those of {@link #inTransaction}. */
  void undoInTransaction(String name, Action<Connection, ?> work);

  /**
   * Declares that a deploy has added the step, or the call of the operation, with this name. Call
   * it just before.
   *
   * @return false if an earlier try of this run has passed this point without it, so that it may be
   *     left out
   */
  boolean added(String name);

  /**
   * Declares that a deploy has renamed a step. A run that has begun it under the former name keeps
   * that, and its key.
   */
  void renamed(String formerName, String name);

  /** Declares that a deploy has removed the step, or the call of the operation, with this name. */
  void removed(String name);

  /**
   * A step's work.
   *
   * @param <I> what it is given: a connection, or its key
   * @param <T> the type of the result
   * @param <E> what it may throw
   */
  @FunctionalInterface
  interface Work<I, T extends @Nullable Object, E extends Exception> {
    /** Does the work. The result may be null. */
    T run(I input) throws E;
  }

  /**
   * The work of a step with no result.
   *
   * @param <I> what it is given: a connection, or its key
   * @param <E> what it may throw
   */
  @FunctionalInterface
  interface Action<I, E extends Exception> {
    /** Does the work. */
    void run(I input) throws E;
  }

  /**
   * Finds out what a step that is in doubt did.
   *
   * @param <T> the type of the result
   */
  @FunctionalInterface
  interface Check<T extends @Nullable Object> {
    /**
     * Looks for the call that was made with this key.
     *
     * @throws Exception which is logged, and counts as {@link StepFinding#unknown}
     */
    StepFinding<T> find(String key) throws Exception;
  }

  /** How a step ended. More may be added. */
  enum Ending {
    /** It ran, and its result is stored. */
    RAN,
    /** It was done before, and its stored result was returned. */
    SKIPPED,
    /** It threw, or could not be stored, and may run again. */
    FAILED,
    /** Nobody knows what it did. */
    IN_DOUBT
  }
}

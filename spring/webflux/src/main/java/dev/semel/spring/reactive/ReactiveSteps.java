package dev.semel.spring.reactive;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.semel.Attempt;
import dev.semel.StepFinding;
import dev.semel.Steps;
import java.time.Duration;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/**
 * {@link Steps} for work that returns a {@code Mono}, under the same rules. Semel implements this,
 * and may add methods.
 *
 * <pre>{@code
 * ReactiveSteps steps = ReactiveSteps.of(attempt);
 * return steps
 *     .idempotent("charge", Charge.class, key -> provider.charge(order, key))
 *     .delayUntil(charge -> steps.atMostOnce("mail", key -> mail.send(order, charge)));
 * }</pre>
 *
 * <p>A step is taken when its {@code Mono} is subscribed to. Its work is given the step's UUID, and
 * an empty result is stored like any other. A cancel does not stop a step, so put a timeout inside
 * the work. There is no {@code inTransaction}, which needs JDBC.
 */
public interface ReactiveSteps {
  /**
   * The steps of a run.
   *
   * @throws IllegalStateException unless {@code unknown-outcome} is {@code resume}, or the attempt
   *     is a stand-in
   */
  static ReactiveSteps of(Attempt attempt) {
    return new MonoSteps(attempt.steps());
  }

  /**
   * A call that honours a key, or is harmless to repeat. If it is cut off it runs again, and gets
   * the same UUID on every try.
   */
  <T> Mono<T> idempotent(String name, Class<T> type, Function<String, Mono<T>> work);

  /** The same for a generic type. */
  <T> Mono<T> idempotent(String name, TypeReference<T> type, Function<String, Mono<T>> work);

  /** The same with no result. */
  Mono<Void> idempotent(String name, Function<String, Mono<?>> work);

  /**
   * A call that must not be repeated. If it is cut off or fails, the step is in doubt, and the run
   * waits for an operator.
   */
  <T> Mono<T> atMostOnce(String name, Class<T> type, Function<String, Mono<T>> work);

  /** The same for a generic type. */
  <T> Mono<T> atMostOnce(String name, TypeReference<T> type, Function<String, Mono<T>> work);

  /** The same with no result. */
  Mono<Void> atMostOnce(String name, Function<String, Mono<?>> work);

  /**
   * The same with a check, which is asked in place of an operator. An error or an empty result
   * counts as {@link StepFinding#unknown}.
   */
  <T> Mono<T> atMostOnce(
      String name,
      Class<T> type,
      Function<String, Mono<T>> work,
      Function<String, Mono<StepFinding<T>>> check);

  /** The same for a generic type. */
  <T> Mono<T> atMostOnce(
      String name,
      TypeReference<T> type,
      Function<String, Mono<T>> work,
      Function<String, Mono<StepFinding<T>>> check);

  /**
   * These steps with one more exception that means that an {@code atMostOnce} step did nothing, so
   * that it may run again. Subclasses count, and causes do not.
   */
  ReactiveSteps harmlessOn(Class<? extends Throwable> type);

  /** See {@link Steps#finalOn}. */
  ReactiveSteps finalOn(Class<? extends Throwable> type);

  /** See {@link Steps#keyKeptFor}. */
  ReactiveSteps keyKeptFor(Duration span);

  /**
   * Registers an undo when it is subscribed to, so put it in the chain after its step, as with
   * {@code delayUntil}. See {@link Steps#undo}. The calls that declare a deploy's changes are those
   * of {@code attempt.steps()}.
   */
  Mono<Void> undo(String name, Function<String, Mono<?>> work);
}

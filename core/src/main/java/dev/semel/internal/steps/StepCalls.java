package dev.semel.internal.steps;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.semel.Steps;
import java.lang.reflect.Type;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Brings the many methods of {@link Steps} down to those of a {@link Runner}. */
public record StepCalls(Runner runner, List<Class<? extends Throwable>> harmless) implements Steps {
  /** Takes a step on the caller's thread, and throws what its work throws. */
  interface Runner {
    <T extends @Nullable Object> T transact(Step step, Work<Connection, T, ?> work)
        throws Exception;

    <T extends @Nullable Object> T call(
        Step step, Work<String, T, ?> work, @Nullable Check<T> check) throws Exception;

    /** Takes a step without waiting for it. */
    CompletableFuture<@Nullable Object> start(Step step, StagedStep work);
  }

  public StepCalls(Runner runner) {
    this(runner, List.of());
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T inTransaction(
      String name, Class<T> type, Work<Connection, T, E> work) throws E {
    return transact(step(Step.Kind.IN_TRANSACTION, name, type), work);
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T inTransaction(
      String name, TypeReference<T> type, Work<Connection, T, E> work) throws E {
    return transact(step(Step.Kind.IN_TRANSACTION, name, type.getType()), work);
  }

  @Override
  public <E extends Exception> void inTransaction(String name, Action<Connection, E> work)
      throws E {
    var unused = transact(step(Step.Kind.IN_TRANSACTION, name, Void.class), withoutResult(work));
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T idempotent(
      String name, Class<T> type, Work<String, T, E> work) throws E {
    return call(step(Step.Kind.IDEMPOTENT, name, type), work, null);
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T idempotent(
      String name, TypeReference<T> type, Work<String, T, E> work) throws E {
    return call(step(Step.Kind.IDEMPOTENT, name, type.getType()), work, null);
  }

  @Override
  public <E extends Exception> void idempotent(String name, Action<String, E> work) throws E {
    var unused = call(step(Step.Kind.IDEMPOTENT, name, Void.class), withoutResult(work), null);
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T atMostOnce(
      String name, Class<T> type, Work<String, T, E> work) throws E {
    return call(step(Step.Kind.AT_MOST_ONCE, name, type), work, null);
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T atMostOnce(
      String name, TypeReference<T> type, Work<String, T, E> work) throws E {
    return call(step(Step.Kind.AT_MOST_ONCE, name, type.getType()), work, null);
  }

  @Override
  public <E extends Exception> void atMostOnce(String name, Action<String, E> work) throws E {
    var unused = call(step(Step.Kind.AT_MOST_ONCE, name, Void.class), withoutResult(work), null);
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T atMostOnce(
      String name, Class<T> type, Work<String, T, E> work, Check<T> check) throws E {
    return call(step(Step.Kind.AT_MOST_ONCE, name, type), work, requireNonNull(check));
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T atMostOnce(
      String name, TypeReference<T> type, Work<String, T, E> work, Check<T> check) throws E {
    return call(step(Step.Kind.AT_MOST_ONCE, name, type.getType()), work, requireNonNull(check));
  }

  @Override
  public Steps harmlessOn(Class<? extends Throwable> type) {
    List<Class<? extends Throwable>> more = new ArrayList<>(harmless);
    more.add(requireNonNull(type));
    return new StepCalls(runner, more);
  }

  Step step(Step.Kind kind, String name, Type type) {
    return new Step(kind, requireNonNull(name, "A step needs a name"), type, harmless);
  }

  @SuppressWarnings("unchecked") // The runner itself throws only unchecked exceptions.
  private <T extends @Nullable Object, E extends Exception> T transact(
      Step step, Work<Connection, T, E> work) throws E {
    try {
      return runner.transact(step, work);
    } catch (Exception e) {
      throw (E) e;
    }
  }

  @SuppressWarnings("unchecked")
  private <T extends @Nullable Object, E extends Exception> T call(
      Step step, Work<String, T, E> work, @Nullable Check<T> check) throws E {
    try {
      return runner.call(step, work, check);
    } catch (Exception e) {
      throw (E) e;
    }
  }

  @SuppressWarnings("NullAway") // It does not read the annotation on the type argument.
  private static <I, E extends Exception> Work<I, @Nullable Void, E> withoutResult(
      Action<I, E> action) {
    return input -> {
      action.run(input);
      return null;
    };
  }
}

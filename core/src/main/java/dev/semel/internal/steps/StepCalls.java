package dev.semel.internal.steps;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.semel.Steps;
import java.lang.reflect.Type;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Brings the many methods of {@link Steps} down to those of a {@link Runner}. */
public record StepCalls(Runner runner, Step.Options options) implements Steps {
  /** Takes a step on the caller's thread, and throws what its work throws. */
  interface Runner {
    <T extends @Nullable Object> T transact(Step step, Work<Connection, T, ?> work)
        throws Exception;

    <T extends @Nullable Object> T call(
        Step step, Work<String, T, ?> work, @Nullable Check<T> check) throws Exception;

    /** Takes a step without waiting for it. */
    CompletableFuture<@Nullable Object> start(Step step, StagedStep work);

    /** Throws if this run cannot take such a step on its own thread. */
    default void requireMayBlock(Step step) {}

    Undos undos();

    Retrace retrace();
  }

  public StepCalls(Runner runner) {
    this(runner, Step.Options.NONE);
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
    return new StepCalls(
        runner,
        new Step.Options(plus(options.harmless(), type), options.finals(), options.keyKeptFor()));
  }

  @Override
  public Steps finalOn(Class<? extends Throwable> type) {
    return new StepCalls(
        runner,
        new Step.Options(options.harmless(), plus(options.finals(), type), options.keyKeptFor()));
  }

  @Override
  public Steps keyKeptFor(Duration span) {
    return new StepCalls(
        runner, new Step.Options(options.harmless(), options.finals(), requireNonNull(span)));
  }

  @Override
  public void undo(String name, Action<String, ?> work) {
    Step step = step(Step.Kind.IDEMPOTENT, name, Void.class);
    runner.requireMayBlock(step);
    runner
        .undos()
        .add(name, () -> StepFlow.stageOf(() -> runner.call(step, withoutResult(work), null)));
  }

  @Override
  public void undoInTransaction(String name, Action<Connection, ?> work) {
    Step step = step(Step.Kind.IN_TRANSACTION, name, Void.class);
    runner.requireMayBlock(step);
    runner
        .undos()
        .add(name, () -> StepFlow.stageOf(() -> runner.transact(step, withoutResult(work))));
  }

  @Override
  public boolean added(String name) {
    return runner.retrace().added(name);
  }

  @Override
  public void renamed(String formerName, String name) {
    runner.retrace().renamed(formerName, name);
  }

  @Override
  public void removed(String name) {
    runner.retrace().removed(name);
  }

  private static List<Class<? extends Throwable>> plus(
      List<Class<? extends Throwable>> types, Class<? extends Throwable> type) {
    List<Class<? extends Throwable>> more = new ArrayList<>(types);
    more.add(requireNonNull(type));
    return more;
  }

  Step step(Step.Kind kind, String name, Type type) {
    return new Step(kind, requireNonNull(name, "A step needs a name"), type, options);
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

package dev.semel.spring.reactive;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.semel.StepFinding;
import dev.semel.Steps;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.steps.StagedStep;
import dev.semel.internal.steps.Step;
import dev.semel.internal.steps.StepFlow;
import dev.semel.spring.internal.reactive.Loop;
import dev.semel.spring.internal.reactive.RunContext;
import io.micrometer.observation.Observation;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** Takes each step through the stages that the blocking steps go through. */
record MonoSteps(Steps steps) implements ReactiveSteps {
  @Override
  public <T> Mono<T> idempotent(String name, Class<T> type, Function<String, Mono<T>> work) {
    return take(Step.Kind.IDEMPOTENT, name, type, work, null);
  }

  @Override
  public <T> Mono<T> idempotent(
      String name, TypeReference<T> type, Function<String, Mono<T>> work) {
    return take(Step.Kind.IDEMPOTENT, name, type.getType(), work, null);
  }

  @Override
  public Mono<Void> idempotent(String name, Function<String, Mono<?>> work) {
    return idempotent(name, Void.class, key -> work.apply(key).then());
  }

  @Override
  public <T> Mono<T> atMostOnce(String name, Class<T> type, Function<String, Mono<T>> work) {
    return take(Step.Kind.AT_MOST_ONCE, name, type, work, null);
  }

  @Override
  public <T> Mono<T> atMostOnce(
      String name, TypeReference<T> type, Function<String, Mono<T>> work) {
    return take(Step.Kind.AT_MOST_ONCE, name, type.getType(), work, null);
  }

  @Override
  public Mono<Void> atMostOnce(String name, Function<String, Mono<?>> work) {
    return atMostOnce(name, Void.class, key -> work.apply(key).then());
  }

  @Override
  public <T> Mono<T> atMostOnce(
      String name,
      Class<T> type,
      Function<String, Mono<T>> work,
      Function<String, Mono<StepFinding<T>>> check) {
    return take(Step.Kind.AT_MOST_ONCE, name, type, work, requireNonNull(check));
  }

  @Override
  public <T> Mono<T> atMostOnce(
      String name,
      TypeReference<T> type,
      Function<String, Mono<T>> work,
      Function<String, Mono<StepFinding<T>>> check) {
    return take(Step.Kind.AT_MOST_ONCE, name, type.getType(), work, requireNonNull(check));
  }

  @Override
  public ReactiveSteps harmlessOn(Class<? extends Throwable> type) {
    return new MonoSteps(steps.harmlessOn(type));
  }

  @Override
  public ReactiveSteps finalOn(Class<? extends Throwable> type) {
    return new MonoSteps(steps.finalOn(type));
  }

  @Override
  public ReactiveSteps keyKeptFor(Duration span) {
    return new MonoSteps(steps.keyKeptFor(span));
  }

  @Override
  public Mono<Void> undo(String name, Function<String, Mono<?>> work) {
    return Mono.deferContextual(
        context -> {
          Loop loop = RunContext.loopIn(context);
          StepFlow.Task<@Nullable Object> task =
              key -> MonoSteps.<Object>stageOf(() -> work.apply(key).then(), loop, context);
          new StagedStep(Scheduler.on(loop.executor()), () -> {}, task, null)
              .registerAsUndo(steps, name);
          return Mono.empty();
        });
  }

  @SuppressWarnings("unchecked") // The result is the work's, or was read as the step's type.
  private <T> Mono<T> take(
      Step.Kind kind,
      String name,
      Type type,
      Function<String, Mono<T>> work,
      @Nullable Function<String, Mono<StepFinding<T>>> check) {
    return Mono.deferContextual(
        context -> {
          Loop loop = RunContext.loopIn(context);
          Observation outer = RunContext.spanIn(context);
          var inStep = new AtomicReference<>(context);
          Runnable inSpan =
              () -> {
                Observation own = outer.getObservationRegistry().getCurrentObservation();
                if (own != null && !outer.isNoop()) {
                  inStep.set(Context.of(context).put(RunContext.OBSERVATION, own));
                }
              };
          StepFlow.Task<@Nullable Object> task =
              key ->
                  MonoSteps.<Object>stageOf(
                      () -> work.apply(key), loop, requireNonNull(inStep.get()));
          StepFlow.Task<StepFinding<?>> finder =
              check == null
                  ? null
                  : key ->
                      MonoSteps.<StepFinding<?>>stageOf(
                          () -> check.apply(key).defaultIfEmpty(StepFinding.unknown()),
                          loop,
                          requireNonNull(inStep.get()));
          var staged = new StagedStep(Scheduler.on(loop.executor()), inSpan, task, finder);
          return (Mono<T>)
              loop.await(() -> outer.scoped(() -> staged.take(steps, kind, name, type)));
        });
  }

  /** The wrapping keeps apart a {@link CompletionException} that the work itself has given. */
  private static <T> CompletableFuture<T> stageOf(
      Supplier<Mono<? extends T>> work, Loop loop, ContextView context) {
    return RunContext.<T>start(loop.enter(work), context)
        .thenApply(
            end -> {
              if (end.hasError()) {
                throw new CompletionException(end.getThrowable());
              }
              return end.get();
            });
  }
}

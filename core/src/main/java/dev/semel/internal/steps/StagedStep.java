package dev.semel.internal.steps;

import dev.semel.StepFinding;
import dev.semel.Steps;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.run.Tracing;
import java.lang.reflect.Type;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The work of a step that holds no thread, and what it waits with.
 *
 * @param inSpan runs before the work, on a thread whose current span is the step's
 */
public record StagedStep(
    Scheduler scheduler,
    Runnable inSpan,
    StepFlow.Task<@Nullable Object> work,
    StepFlow.@Nullable Task<StepFinding<?>> check) {
  /** Takes it as one of these steps, which may be a stand-in's. */
  public CompletableFuture<@Nullable Object> take(
      Steps steps, Step.Kind kind, String name, Type type) {
    StepCalls calls = callsOf(steps);
    return calls.runner().start(calls.step(kind, name, type), this);
  }

  /** Registers it as an undo of these steps. */
  public void registerAsUndo(Steps steps, String name) {
    callsOf(steps)
        .runner()
        .undos()
        .add(name, () -> take(steps, Step.Kind.IDEMPOTENT, name, Void.class));
  }

  private static StepCalls callsOf(Steps steps) {
    if (steps instanceof StepCalls calls) {
      return calls;
    }
    throw new IllegalArgumentException(
        "These steps are not Semel's. In a test, use StandInAttempt.");
  }

  Tracing observing(Tracing tracing) {
    return new Tracing() {
      @Override
      public @Nullable String traceId() {
        return tracing.traceId();
      }

      @Override
      public Span step(String route, String reference, String step, String kind) {
        Span span = tracing.step(route, reference, step, kind);
        inSpan.run();
        return span;
      }
    };
  }
}

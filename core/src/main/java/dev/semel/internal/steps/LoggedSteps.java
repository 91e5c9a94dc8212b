package dev.semel.internal.steps;

import dev.semel.Steps;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import java.sql.Connection;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The steps of a resumable run. */
record LoggedSteps(Journal journal) implements StepCalls.Runner {
  @Override
  public <T extends @Nullable Object> T transact(Step step, Steps.Work<Connection, T, ?> work)
      throws Exception {
    return resultOf(flow(step).transact(journal.tracing(), work));
  }

  @Override
  public <T extends @Nullable Object> T call(
      Step step, Steps.Work<String, T, ?> work, Steps.@Nullable Check<T> check) throws Exception {
    return resultOf(
        flow(step)
            .call(
                journal.tracing(),
                key -> StepFlow.stageOf(() -> work.run(key)),
                check == null ? null : key -> StepFlow.stageOf(() -> check.find(key))));
  }

  @Override
  public CompletableFuture<@Nullable Object> start(Step step, StagedStep staged) {
    return new StepFlow(journal, staged.scheduler(), step)
        .call(staged.observing(journal.tracing()), staged.work(), staged.check());
  }

  @Override
  public void requireMayBlock(Step step) {
    if (journal.progress().isReactive()) {
      throw StepNames.misused(
          step.name(),
          "is an undo in reactive code, which runs it on an event loop. Register it through"
              + " ReactiveSteps.of(attempt).");
    }
  }

  @Override
  public Undos undos() {
    return journal.undos;
  }

  @Override
  public Retrace retrace() {
    return journal.retrace;
  }

  private StepFlow flow(Step step) {
    if (step.kind() == Step.Kind.IN_TRANSACTION && journal.progress().isReactive()) {
      throw StepNames.misused(
          step.name(),
          "is inTransaction, which needs JDBC, and so cannot be used on WebFlux or in a method that"
              + " returns a Mono or suspends. Make the writes an idempotent step, under its key.");
    }
    if (journal.progress().isOnEventLoop()) {
      throw StepNames.misused(
          step.name(), "would block an event loop. Take it through ReactiveSteps.of(attempt).");
    }
    // A rollback would undo the writes of a step that is logged as done.
    if (journal.isInsideTransaction() && !journal.progress().isInTransaction()) {
      throw StepNames.misused(
          step.name(),
          "is inside another transaction, and could not commit by itself. Remove the @Transactional"
              + " around it.");
    }
    return new StepFlow(journal, Scheduler.BLOCKING, step);
  }

  // The result is the work's, or was read as the step's type.
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
  private static <T extends @Nullable Object> T resultOf(CompletableFuture<@Nullable Object> stage)
      throws Exception {
    return (T) Stages.outcome(stage);
  }
}

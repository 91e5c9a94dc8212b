package dev.semel.internal.run;

import static java.util.concurrent.CompletableFuture.completedStage;

import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Result;
import java.util.concurrent.CompletionStage;

/** The ends of a {@link Run}, for rules that serve both a thread and an event loop. */
public interface RunEnds {
  /** Waits on the caller's thread, and throws there. Each stage is complete when it is returned. */
  RunEnds BLOCKING = new Blocking();

  /** True if the store has confirmed the result, and false if it is refused or still on its way. */
  CompletionStage<Boolean> complete(Run run, Result result);

  /** Stores a 5xx for retries, and lists the run as unsettled. */
  CompletionStage<Boolean> completeInDoubt(Run run, Result result);

  CompletionStage<Boolean> release(Run run);

  /** True if the store has confirmed it, or has freed the key of a run that was released. */
  CompletionStage<Boolean> abandon(Run run, Loss loss);

  /** See {@link #BLOCKING}. */
  class Blocking implements RunEnds {
    @Override
    public CompletionStage<Boolean> complete(Run run, Result result) {
      if (run instanceof LeasedRun leased) {
        return completedStage(Stages.result(leased.complete(Scheduler.BLOCKING, result)));
      }
      run.complete(result);
      return completedStage(true);
    }

    @Override
    public CompletionStage<Boolean> completeInDoubt(Run run, Result result) {
      return completedStage(
          Stages.result(((LeasedRun) run).completeInDoubt(Scheduler.BLOCKING, result)));
    }

    @Override
    public CompletionStage<Boolean> release(Run run) {
      run.release();
      return completedStage(true);
    }

    @Override
    public CompletionStage<Boolean> abandon(Run run, Loss loss) {
      if (run instanceof LeasedRun leased) {
        return completedStage(Stages.result(leased.abandon(Scheduler.BLOCKING, loss)));
      }
      run.abandon(loss);
      return completedStage(true);
    }
  }
}

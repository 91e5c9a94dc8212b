package dev.semel.internal.engine;

import static java.util.concurrent.CompletableFuture.completedStage;

import dev.semel.internal.record.Loss;
import java.util.concurrent.CompletionStage;

/** The ends of a {@link Run}, for rules that serve both a thread and an event loop. */
public interface RunEnds {
  /** Waits on the caller's thread, and throws there. Each stage is complete when it is returned. */
  RunEnds BLOCKING =
      new RunEnds() {
        @Override
        public CompletionStage<Boolean> complete(Run run, Result result) {
          run.complete(result);
          return completedStage(true);
        }

        @Override
        public CompletionStage<Boolean> release(Run run) {
          run.release();
          return completedStage(true);
        }

        @Override
        public CompletionStage<Boolean> abandon(Run run, Loss loss) {
          run.abandon(loss);
          return completedStage(true);
        }
      };

  CompletionStage<Boolean> complete(Run run, Result result);

  CompletionStage<Boolean> release(Run run);

  CompletionStage<Boolean> abandon(Run run, Loss loss);
}

package dev.semel.internal.engine;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Result;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.Inquiry;
import dev.semel.internal.run.LeasedRun;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.RunEnds;
import dev.semel.internal.run.Verdict;
import dev.semel.internal.settings.SettingException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The calls of {@link Engine} and {@link Run} for a front end on an event loop. None holds a thread
 * while it waits, and each goes on in that loop.
 *
 * <p>A caller must not drop the stage from {@link #begin}: the run in it holds its key until it is
 * ended.
 */
public final class NonBlockingEngine implements RunEnds {
  private final Engine engine;
  private final Scheduler scheduler;

  NonBlockingEngine(Engine engine, Scheduler scheduler) {
    this.engine = engine;
    this.scheduler = scheduler;
  }

  public CompletionStage<Call> resolve(Call call) {
    return engine.resolve(scheduler, call).minimalCompletionStage();
  }

  /** The inquiry is asked in the loop, so one that blocks must override {@link Inquiry#start}. */
  public CompletionStage<Verdict> begin(Call call, @Nullable Inquiry inquiry) {
    if (call.policy().transactional()) {
      return failedFuture(
          new SettingException(
              "'transactional' keeps a thread for its JDBC transaction, and so cannot be used on an"
                  + " event loop"));
    }
    return engine.begin(scheduler, call, inquiry).minimalCompletionStage();
  }

  @Override
  public CompletionStage<Boolean> complete(Run run, Result result) {
    return ((LeasedRun) run).complete(scheduler, result).minimalCompletionStage();
  }

  @Override
  public CompletionStage<Boolean> completeInDoubt(Run run, Result result) {
    return ((LeasedRun) run).completeInDoubt(scheduler, result).minimalCompletionStage();
  }

  @Override
  public CompletionStage<Boolean> release(Run run) {
    return ((LeasedRun) run).release(scheduler).thenApply(done -> true);
  }

  @Override
  public CompletionStage<Boolean> abandon(Run run, Loss loss) {
    return ((LeasedRun) run).abandon(scheduler, loss).minimalCompletionStage();
  }
}

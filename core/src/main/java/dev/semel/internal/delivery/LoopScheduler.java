package dev.semel.internal.delivery;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/**
 * Waits with an event loop's timers. If the loop has shut down, each wait ends at once, so that the
 * call still gives back its turn and leaves its release to the backlog.
 */
record LoopScheduler(ScheduledExecutorService loop) implements Scheduler {
  @Override
  public boolean holdsThread() {
    return false;
  }

  @Override
  public <T> CompletableFuture<T> withOthers(Supplier<CompletableFuture<T>> call) {
    var turn = new CompletableFuture<Boolean>();
    CompletableFuture<T> result = turn.thenCompose(come -> call.get());
    inLoop(() -> turn.complete(true));
    return result;
  }

  @Override
  public CompletableFuture<?> whenOver(CompletableFuture<?> event, long nanos) {
    if (event.isDone()) {
      return completedFuture(true);
    }
    var over = new CompletableFuture<Boolean>();
    try {
      Future<?> timer = loop.schedule(() -> over.complete(true), nanos, NANOSECONDS);
      var unused = event.whenComplete((value, failure) -> goOn(over, timer));
    } catch (RejectedExecutionException e) {
      over.complete(true);
    }
    return over;
  }

  @Override
  public CompletableFuture<Boolean> pause(long nanos, long deadline) {
    long left = deadline - System.nanoTime();
    return left <= 0 || loop.isShutdown()
        ? completedFuture(false)
        : whenOver(new CompletableFuture<>(), Math.min(nanos, left)).thenApply(over -> true);
  }

  private void goOn(CompletableFuture<Boolean> over, Future<?> timer) {
    // From another thread, a cancel would wake the loop a second time.
    inLoop(
        () -> {
          timer.cancel(false);
          over.complete(true);
        });
  }

  private void inLoop(Runnable task) {
    try {
      loop.execute(task);
    } catch (RejectedExecutionException e) {
      task.run();
    }
  }
}

package dev.semel.internal.delivery;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.semel.internal.Threads;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** The scheduler of servlets and operations, and the only place where their calls block. */
final class BlockingScheduler implements Scheduler {
  private static final CompletableFuture<Boolean> OVER = completedFuture(true);

  @Override
  public boolean holdsThread() {
    return true;
  }

  /** Waits even on an interrupted thread: a run that has happened must be recorded. */
  @Override
  public <T> CompletableFuture<T> withOthers(Supplier<CompletableFuture<T>> call) {
    return call.get();
  }

  @Override
  public CompletableFuture<?> whenOver(CompletableFuture<?> event, long nanos) {
    if (event.isDone()) {
      return OVER;
    }
    long start = System.nanoTime();
    boolean interrupted = false;
    try {
      while (true) {
        try {
          var unused = event.get(nanos - (System.nanoTime() - start), NANOSECONDS);
          return OVER;
        } catch (InterruptedException e) {
          interrupted = true;
        } catch (TimeoutException | ExecutionException | CancellationException e) {
          return OVER;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public CompletableFuture<Boolean> pause(long nanos, long deadline) {
    return completedFuture(Threads.pause(nanos, deadline));
  }
}

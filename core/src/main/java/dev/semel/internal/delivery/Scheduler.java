package dev.semel.internal.delivery;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/**
 * How a caller passes the time until the store answers. Every wait of the engine goes through here,
 * and the work after it runs on the caller's side, never on a thread of the store's client.
 */
public interface Scheduler {
  /**
   * Waits on the caller's own thread. Each stage is then complete when it is returned, and no work
   * changes threads.
   */
  Scheduler BLOCKING = new BlockingScheduler();

  /** Holds no thread while it waits, and goes on in this event loop. */
  static Scheduler on(ScheduledExecutorService loop) {
    return new LoopScheduler(loop);
  }

  /** Whether a caller keeps its thread while it waits. */
  boolean holdsThread();

  /**
   * Starts a call to the store. An event loop first reads the other requests that have arrived, so
   * that their calls leave together. It never waits for more to arrive.
   */
  <T> CompletableFuture<T> withOthers(Supplier<CompletableFuture<T>> call);

  /** Completes normally once the event is over, however it ended, or the time is up. */
  CompletableFuture<?> whenOver(CompletableFuture<?> event, long nanos);

  /** False if there is no time left to pause in, or the caller's thread is interrupted. */
  CompletableFuture<Boolean> pause(long nanos, long deadline);
}

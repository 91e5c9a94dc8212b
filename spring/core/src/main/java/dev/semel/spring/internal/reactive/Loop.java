package dev.semel.spring.internal.reactive;

import dev.semel.internal.Threads;
import dev.semel.internal.delivery.Stages;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Where reactive work goes on after it has waited for the store. */
public final class Loop {
  /** For callers with no event loop. Their code may block, so it does not stay on these threads. */
  private static final Loop NONE = new Loop(timers(), false);

  private final ScheduledExecutorService executor;
  private final boolean isEventLoop;

  private Loop(ScheduledExecutorService executor, boolean isEventLoop) {
    this.executor = executor;
    this.isEventLoop = isEventLoop;
  }

  public static Loop of(ScheduledExecutorService eventLoop) {
    return new Loop(eventLoop, true);
  }

  public static Loop none() {
    return NONE;
  }

  public ScheduledExecutorService executor() {
    return executor;
  }

  /** Brings work back from a thread that may block. */
  public Scheduler scheduler() {
    return isEventLoop ? Schedulers.fromExecutor(executor) : Schedulers.boundedElastic();
  }

  /**
   * Starts the application's code where it belongs, when the engine calls it from its own thread.
   */
  public <T> Mono<T> enter(Supplier<Mono<? extends T>> work) {
    return isEventLoop ? Mono.defer(work) : Mono.<T>defer(work).subscribeOn(scheduler());
  }

  /** Starts a call to the engine on each subscription. A cancel does not stop it. */
  public <T> Mono<T> await(Supplier<? extends CompletionStage<T>> call) {
    Mono<T> result =
        Mono.create(
            sink ->
                call.get()
                    .whenComplete(
                        (value, failure) -> {
                          if (failure == null) {
                            sink.success(value);
                          } else {
                            sink.error(Stages.cause(failure));
                          }
                        }));
    return isEventLoop ? result : result.publishOn(scheduler());
  }

  private static ScheduledExecutorService timers() {
    var timers =
        new ScheduledThreadPoolExecutor(
            Schedulers.DEFAULT_POOL_SIZE, Threads.named("semel-reactive"));
    timers.setRemoveOnCancelPolicy(true);
    // Nobody closes it, so its threads end when they are idle.
    timers.setKeepAliveTime(5, TimeUnit.SECONDS);
    timers.allowCoreThreadTimeOut(true);
    return timers;
  }
}

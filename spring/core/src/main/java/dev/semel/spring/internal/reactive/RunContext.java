package dev.semel.spring.internal.reactive;

import dev.semel.Attempt;
import dev.semel.internal.run.RunProgress;
import dev.semel.internal.run.RunScope;
import dev.semel.spring.internal.ClassPath;
import io.micrometer.context.ContextRegistry;
import io.micrometer.observation.Observation;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.MDC;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Signal;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * What {@link RunScope} is to a thread, for a run's Reactor context. The log's MDC has the
 * reference until the work first changes threads, and beyond that where Reactor propagates context.
 */
public final class RunContext {
  /** Where Micrometer keeps the current span in a Reactor context. */
  public static final String OBSERVATION = "micrometer.observation";

  private record Current(RunProgress progress, Loop loop) {}

  private RunContext() {}

  /** Tells Micrometer's context propagation of the reference, if the application has that. */
  public static void register() {
    if (ClassPath.has("io.micrometer.context.ContextRegistry")) {
      Propagation.register();
    }
  }

  /** The progress of the innermost run that the subscriber is part of. */
  public static Optional<RunProgress> progressIn(ContextView context) {
    return context.<Current>getOrEmpty(Current.class).map(Current::progress);
  }

  /** The loop of that run. */
  public static Loop loopIn(ContextView context) {
    return context.<Current>getOrEmpty(Current.class).map(Current::loop).orElse(Loop.none());
  }

  /** The span that the subscriber is in, or one that does nothing. */
  public static Observation spanIn(ContextView context) {
    return context.<Observation>getOrEmpty(OBSERVATION).orElse(Observation.NOOP);
  }

  /** Does a run's work. Its blocking steps are refused from here on where they would block. */
  public static <T> Mono<T> within(Attempt attempt, Loop loop, Supplier<Mono<T>> work) {
    RunProgress progress = RunProgress.of(attempt);
    progress.runsReactively(Schedulers::isInNonBlockingThread);
    return Mono.create(
        sink -> {
          Context inner =
              Context.of(sink.contextView())
                  .put(Current.class, new Current(progress, loop))
                  .put(RunScope.MDC_KEY, attempt.reference());
          CompletableFuture<Signal<T>> end;
          // The subscriber hears of the end only after this thread has left the scope.
          try (var scope = RunScope.enter(attempt)) {
            end = start(Mono.defer(work), inner);
          }
          sink.onCancel(() -> end.cancel(true));
          var unused =
              end.thenAccept(
                  signal -> {
                    Throwable failure = signal.getThrowable();
                    if (failure == null) {
                      sink.success(signal.get());
                    } else {
                      sink.error(failure);
                    }
                  });
        });
  }

  /** Subscribes at once. Cancelling the future cancels the work. */
  public static <T> CompletableFuture<Signal<T>> start(Mono<T> work, ContextView context) {
    try {
      return work.materialize().contextWrite(none -> Context.of(context)).toFuture();
    } catch (VirtualMachineError | LinkageError e) {
      // Reactor throws these past every operator, which would leave the run open until max-run.
      return CompletableFuture.completedFuture(
          Signal.error(new IllegalStateException("The work ended with a fatal error", e)));
    }
  }

  /** Apart, so that it is loaded only if that library is there. */
  private static final class Propagation {
    static void register() {
      String key = RunScope.MDC_KEY;
      ContextRegistry.getInstance()
          .<String>registerThreadLocalAccessor(
              key, () -> MDC.get(key), reference -> MDC.put(key, reference), () -> MDC.remove(key));
    }

    private Propagation() {}
  }
}

package dev.semel.internal.steps;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.internal.delivery.Stages;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * What a run's code has registered to take back its steps. Each try registers them anew, as it
 * retraces the run.
 */
public final class Undos {
  private final Map<String, Supplier<CompletableFuture<?>>> registered = new LinkedHashMap<>();
  private final StepNames names;
  private volatile boolean running;
  private volatile boolean coverLastStep;

  Undos(StepNames names) {
    this.names = names;
  }

  /** The work takes the undo as a step of that name. */
  synchronized void add(String name, Supplier<CompletableFuture<?>> work) {
    names.reserve(name);
    registered.put(name, work);
    coverLastStep = true;
  }

  void stepBegins() {
    coverLastStep = false;
  }

  /** Whether one has been registered since the last step. */
  boolean coverLastStep() {
    return coverLastStep;
  }

  synchronized List<String> names() {
    return List.copyOf(registered.keySet());
  }

  /** Whether a step that begins now is an undo. */
  boolean areRunning() {
    return running;
  }

  /** Runs them from the last to the first, and stops at one that fails. */
  CompletableFuture<?> run() {
    running = true;
    names.releaseReserved();
    Deque<Supplier<CompletableFuture<?>>> left;
    synchronized (this) {
      left = new ArrayDeque<>(registered.values());
      registered.clear();
    }
    return Stages.andFinally(
        Stages.repeat(
            () ->
                left.isEmpty()
                    ? completedFuture(false)
                    : left.removeLast().get().thenApply(done -> true)),
        () -> running = false);
  }
}

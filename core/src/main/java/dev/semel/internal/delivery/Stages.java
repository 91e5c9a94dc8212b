package dev.semel.internal.delivery;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.store.StoreException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@code catch}, {@code finally} and {@code while}, for work that returns a stage. */
public final class Stages {
  private Stages() {}

  /** The value of a stage from {@link Scheduler#BLOCKING}, or the very exception that failed it. */
  public static <T> T result(CompletableFuture<T> stage) {
    try {
      return stage.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException unchecked ? unchecked : e;
    }
  }

  /** The same for a stage that the application's code may have failed with a checked exception. */
  public static <T extends @Nullable Object> T outcome(CompletableFuture<T> stage)
      throws Exception {
    try {
      return stage.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof Exception thrown ? thrown : e;
    }
  }

  /** Turns what the work throws before it has a stage into a failed stage. */
  public static <T> CompletableFuture<T> start(Supplier<CompletableFuture<T>> work) {
    try {
      return work.get();
    } catch (RuntimeException | Error e) {
      return failedFuture(e);
    }
  }

  public static <T> CompletableFuture<T> onStoreFailure(
      CompletableFuture<T> stage, Function<StoreException, CompletableFuture<T>> handler) {
    if (stage.isDone() && !stage.isCompletedExceptionally()) {
      return stage;
    }
    return stage.exceptionallyCompose(
        thrown -> cause(thrown) instanceof StoreException e ? handler.apply(e) : stage);
  }

  public static <T> CompletableFuture<T> andFinally(CompletableFuture<T> stage, Runnable last) {
    if (stage.isDone()) {
      last.run();
      return stage;
    }
    return stage.whenComplete((value, failure) -> last.run());
  }

  /** Takes the step until it gives false. The stack does not grow with the number of steps. */
  public static CompletableFuture<?> repeat(Supplier<CompletableFuture<Boolean>> step) {
    var over = new CompletableFuture<Boolean>();
    repeat(step, over);
    return over;
  }

  public static Throwable cause(Throwable thrown) {
    return thrown instanceof CompletionException
        ? requireNonNullElse(thrown.getCause(), thrown)
        : thrown;
  }

  private static void repeat(
      Supplier<CompletableFuture<Boolean>> step, CompletableFuture<Boolean> over) {
    CompletableFuture<Boolean> next = start(step);
    while (next.isDone() && !next.isCompletedExceptionally() && next.join()) {
      next = start(step);
    }
    var unused =
        next.whenComplete(
            (again, failure) -> {
              if (failure != null) {
                over.completeExceptionally(failure);
              } else if (again) {
                repeat(step, over);
              } else {
                over.complete(true);
              }
            });
  }
}

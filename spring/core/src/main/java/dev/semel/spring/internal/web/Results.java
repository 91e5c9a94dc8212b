package dev.semel.spring.internal.web;

import dev.semel.spring.internal.ClassPath;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapterRegistry;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Hears how a method's result ends, at once or later, and before its caller does. */
final class Results {
  private static final boolean HAS_REACTOR = ClassPath.has("reactor.core.publisher.Mono");

  private Results() {}

  /** Gives the result to pass on. Nothing is heard of a kind of publisher that it does not know. */
  @SuppressWarnings("FutureReturnValueIgnored") // The future is the result that is passed on.
  static @Nullable Object watch(
      @Nullable Object result,
      Method method,
      Consumer<@Nullable Object> onValue,
      Consumer<Throwable> onFailure) {
    Class<?> declared = method.getReturnType();
    if (result instanceof CompletableFuture<?> future
        && declared.isAssignableFrom(CompletableFuture.class)) {
      return watchFuture(future, onValue, onFailure);
    }
    Object watched = HAS_REACTOR ? Reactor.watch(result, declared, onValue, onFailure) : null;
    if (watched != null) {
      return watched;
    }
    if (ReactiveAdapterRegistry.getSharedInstance().getAdapter(declared) == null) {
      onValue.accept(result);
    }
    return result;
  }

  /** A dependent stage would wrap the exception, and would not pass a cancel back. */
  private static CompletableFuture<?> watchFuture(
      CompletableFuture<?> future,
      Consumer<@Nullable Object> onValue,
      Consumer<Throwable> onFailure) {
    var watched =
        new CompletableFuture<@Nullable Object>() {
          @Override
          public boolean cancel(boolean interrupt) {
            future.cancel(interrupt);
            return super.cancel(interrupt);
          }
        };
    var unused =
        future.whenComplete(
            (value, failure) -> {
              if (failure == null) {
                onValue.accept(value);
                watched.complete(value);
              } else {
                onFailure.accept(failure);
                watched.completeExceptionally(failure);
              }
            });
    return watched;
  }

  /** Apart, so that it is loaded only if Reactor is there. */
  private static final class Reactor {
    /** Spring calls a Kotlin suspend function as a publisher too. */
    static @Nullable Object watch(
        @Nullable Object result,
        Class<?> declared,
        Consumer<@Nullable Object> onValue,
        Consumer<Throwable> onFailure) {
      if (result instanceof Mono<?> one && declared.isAssignableFrom(Mono.class)) {
        return one.doOnSuccess(onValue).doOnError(onFailure);
      }
      if (result instanceof Flux<?> many && declared.isAssignableFrom(Flux.class)) {
        return many.doOnComplete(() -> onValue.accept(null)).doOnError(onFailure);
      }
      return null;
    }

    private Reactor() {}
  }
}

package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What one store call says to the server, in one command or a few. It may be said twice. */
interface Request<T> {
  /** No further command follows once {@code caller} is done, which is how it gives up. */
  CompletionStage<T> sendOn(Connection connection, Future<?> caller);

  /** Whether the primary has acknowledged a write, whatever has gone wrong since. */
  default boolean hasWritten() {
    return false;
  }

  /** Whether the primary has answered, so that a delay says nothing against the connection. */
  default boolean waitsForReplicas() {
    return false;
  }

  /** Says nothing. */
  static <T> Request<T> answer(T answer) {
    return (connection, caller) -> completedFuture(answer);
  }

  /** Decides what to say each time that it is sent. */
  static <T> Request<T> lazy(Supplier<Request<T>> request) {
    return answer(true).then(now -> request.get());
  }

  /** Says all at once. */
  static <T> Request<List<T>> all(List<Request<T>> requests) {
    return (connection, caller) -> {
      List<CompletableFuture<T>> replies = new ArrayList<>();
      requests.forEach(one -> replies.add(one.sendOn(connection, caller).toCompletableFuture()));
      return CompletableFuture.allOf(replies.toArray(CompletableFuture<?>[]::new))
          .thenApply(done -> replies.stream().map(CompletableFuture::join).toList());
    };
  }

  default <R> Request<R> map(Function<T, R> reader) {
    return (connection, caller) -> sendOn(connection, caller).thenApply(reader);
  }

  /** Goes on with a request that depends on the answer. */
  default <R> Request<R> then(Function<T, Request<R>> next) {
    Request<T> first = this;
    return new Request<>() {
      private volatile Request<?> current = first;

      @Override
      public CompletionStage<R> sendOn(Connection connection, Future<?> caller) {
        current = first;
        return first
            .sendOn(connection, caller)
            .thenCompose(
                answer -> {
                  if (caller.isDone()) {
                    return failedFuture(Failures.nobodyWaits());
                  }
                  Request<R> second = next.apply(answer);
                  current = second;
                  return second.sendOn(connection, caller);
                });
      }

      @Override
      public boolean hasWritten() {
        return first.hasWritten() || current.hasWritten();
      }

      @Override
      public boolean waitsForReplicas() {
        return current.waitsForReplicas();
      }
    };
  }

  /** Gives this answer if the server's takes longer. */
  default Request<T> orAfter(Duration patience, T answer) {
    return (connection, caller) ->
        sendOn(connection, caller)
            .toCompletableFuture()
            .completeOnTimeout(answer, patience.toMillis(), MILLISECONDS);
  }

  /** Gives this answer in place of some failures. */
  default Request<T> orElse(Predicate<Throwable> isExpected, T answer) {
    return (connection, caller) ->
        sendOn(connection, caller)
            .exceptionallyCompose(
                failure ->
                    isExpected.test(failure) ? completedFuture(answer) : failedFuture(failure));
  }
}

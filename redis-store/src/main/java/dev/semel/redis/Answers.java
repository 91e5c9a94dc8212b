package dev.semel.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lettuce.core.RedisConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Waits for several servers that were asked the same thing, of which some may be down. */
final class Answers {
  private static final long FIRST_MILLIS = 3000;
  private static final long OTHERS_MILLIS = 300;

  private Answers() {}

  /**
   * Blocks until one has answered and the rest have had a moment more. If none answers, it throws
   * with these words and each one's failure.
   */
  static <T> List<T> gather(List<CompletableFuture<T>> asked, String ifNone) {
    var all = CompletableFuture.allOf(asked.toArray(CompletableFuture<?>[]::new));
    var first = new CompletableFuture<Boolean>();
    for (CompletableFuture<T> one : asked) {
      var unused = one.thenRun(() -> first.complete(true));
    }
    var unused = all.whenComplete((done, failure) -> first.complete(true));
    first.completeOnTimeout(false, FIRST_MILLIS, MILLISECONDS).join();
    all.handle((done, failure) -> true)
        .completeOnTimeout(false, OTHERS_MILLIS, MILLISECONDS)
        .join();

    List<T> answers = new ArrayList<>();
    var none = new RedisConnectionException(ifNone);
    for (CompletableFuture<T> one : asked) {
      try {
        if (one.isDone()) {
          answers.add(one.join());
        }
      } catch (CompletionException e) {
        none.addSuppressed(Failures.unwrap(e));
      }
    }
    if (answers.isEmpty()) {
      throw none;
    }
    return answers;
  }
}

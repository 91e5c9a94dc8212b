package dev.semel.concurrency.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.concurrency.RefusalException;
import dev.semel.internal.delivery.RareLog;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.LoggerFactory;

/** Waits for a store's answer about a lock. */
final class Replies {
  private static final RareLog failures = new RareLog(LoggerFactory.getLogger(Replies.class));
  private static final long LIMIT_SECONDS = 2;

  private Replies() {}

  /** Waits on an interrupted thread too, and throws a 503 refusal if the store fails. */
  static <T> T await(CompletableFuture<T> reply) {
    try {
      return bounded(reply).join();
    } catch (CompletionException e) {
      failures.warn(() -> "A call for a lock failed: " + e.getCause());
      throw Refusals.storeUnavailable(e);
    }
  }

  static <T> CompletableFuture<T> bounded(CompletableFuture<T> reply) {
    return reply.orTimeout(LIMIT_SECONDS, SECONDS);
  }

  /** False if the store failed, in which case whatever was to be freed lapses. */
  static boolean tryAwait(CompletableFuture<?> reply) {
    try {
      var unused = await(reply);
      return true;
    } catch (RefusalException e) {
      return false;
    }
  }
}

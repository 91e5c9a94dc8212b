package dev.semel.rig;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Waits for conditions. The limits only keep a failing test from hanging. */
public final class Wait {
  private Wait() {}

  public static void until(Callable<Boolean> condition) {
    until(condition, Boolean.TRUE::equals);
  }

  /** Asks again and again, and returns the first answer that will do. */
  public static <T> T until(Callable<T> question, Predicate<T> willDo) {
    return until(Duration.ofSeconds(30), question, willDo);
  }

  public static <T> T until(Duration limit, Callable<T> question, Predicate<T> willDo) {
    return org.awaitility.Awaitility.await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(15))
        .atMost(limit)
        .until(question, willDo);
  }

  public static void on(CountDownLatch latch) {
    try {
      if (!latch.await(60, SECONDS)) {
        throw new AssertionError("The latch never opened");
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** Runs tasks on that many threads, and returns their results in order. */
  public static <T> List<T> forAll(int tasks, int threads, IntFunction<T> task) {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      return IntStream.range(0, tasks)
          .mapToObj(i -> CompletableFuture.supplyAsync(() -> task.apply(i), pool))
          .toList()
          .stream()
          .map(CompletableFuture::join)
          .toList();
    } finally {
      pool.shutdownNow();
    }
  }
}

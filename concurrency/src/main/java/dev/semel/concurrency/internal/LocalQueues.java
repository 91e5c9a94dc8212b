package dev.semel.concurrency.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/** Lines up this node's threads for each name, so that only the first of them asks the store. */
final class LocalQueues {
  private record Line(Semaphore turn, int length) {}

  private final Map<String, Line> lines = new ConcurrentHashMap<>();

  /** Whether it became this thread's turn in time. If so, it must {@link #leave}. */
  boolean enter(String name, Duration wait) throws InterruptedException {
    Line line =
        lines.merge(
            name,
            new Line(new Semaphore(1, true), 1),
            (old, one) -> new Line(old.turn(), old.length() + 1));
    boolean entered = false;
    try {
      entered = line.turn().tryAcquire(wait.toNanos(), NANOSECONDS);
      return entered;
    } finally {
      if (!entered) {
        shorten(name);
      }
    }
  }

  void leave(String name) {
    requireNonNull(lines.get(name)).turn().release();
    shorten(name);
  }

  /** The names that a thread has, or is waiting for. */
  int size() {
    return lines.size();
  }

  private void shorten(String name) {
    lines.computeIfPresent(
        name,
        (unused, line) -> line.length() == 1 ? null : new Line(line.turn(), line.length() - 1));
  }
}

package dev.semel.internal.recovery;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the runs that a node resumes, of all its operations, from taking the node down together.
 *
 * <p>Large runs share a part of the heap, and get it in the order in which they ask. And a run
 * whose last try ended with its node is a suspect, of which one runs at a time. If one of several
 * has killed the node, the others thus lose only that one try to it.
 */
final class ResumeGate {
  /** A run that weighs less is let in at once, as {@link ResumeRoom} bounds their number. */
  private static final long SMALL = 256 << 10;

  private final List<Pass> inside = new ArrayList<>();
  private final Queue<Pass> waitingForHeap = new ArrayDeque<>();
  private final long budget;

  ResumeGate(long budget) {
    this.budget = budget;
  }

  /** One run's right to go on, until it is closed. */
  final class Pass implements AutoCloseable {
    private final long weight;
    private final boolean isSuspect;
    private long aloneUntil;

    private Pass(long weight, boolean isSuspect) {
      this.weight = weight < SMALL ? 0 : weight;
      this.isSuspect = isSuspect;
    }

    @Override
    public void close() {
      leave(this);
    }
  }

  /**
   * Null if the run's turn has not come within {@code patience}.
   *
   * @param weight the heap that the run takes. One that is over the budget runs alone.
   * @param aloneFor how long a suspect keeps other suspects out, in case it hangs; zero for a run
   *     that is none
   */
  synchronized @Nullable Pass enter(long weight, Duration aloneFor, Duration patience)
      throws InterruptedException {
    var pass = new Pass(weight, !aloneFor.isZero());
    long deadline = System.nanoTime() + patience.toNanos();
    if (pass.weight > 0) {
      waitingForHeap.add(pass);
    }
    try {
      while (!hasHeapFor(pass) || meetsSuspect(pass)) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
          return null;
        }
        NANOSECONDS.timedWait(this, left);
      }
      pass.aloneUntil = System.nanoTime() + aloneFor.toNanos();
      inside.add(pass);
      return pass;
    } finally {
      if (waitingForHeap.remove(pass)) {
        notifyAll();
      }
    }
  }

  private synchronized void leave(Pass pass) {
    inside.remove(pass);
    notifyAll();
  }

  private boolean hasHeapFor(Pass pass) {
    long taken = inside.stream().mapToLong(other -> other.weight).sum();
    return pass.weight == 0
        || (pass.equals(waitingForHeap.peek()) && (taken == 0 || taken + pass.weight <= budget));
  }

  private boolean meetsSuspect(Pass pass) {
    long now = System.nanoTime();
    return pass.isSuspect
        && inside.stream().anyMatch(other -> other.isSuspect && other.aloneUntil - now > 0);
  }
}

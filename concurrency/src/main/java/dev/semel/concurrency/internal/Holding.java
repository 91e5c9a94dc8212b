package dev.semel.concurrency.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.semel.concurrency.LockProvider;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;

/** A lock that this node has, from taking it to releasing it. */
final class Holding {
  private final LockProvider.Hold hold;
  private final Runnable leaveQueue;
  private final ScheduledFuture<?> renewal;
  private volatile boolean lost;

  Holding(
      LockProvider.Hold hold, Duration lease, ScheduledExecutorService timer, Runnable leaveQueue) {
    this.hold = hold;
    this.leaveQueue = leaveQueue;
    long third = lease.toNanos() / 3;
    renewal =
        timer.scheduleWithFixedDelay(
            () -> {
              var unused = renew();
            },
            third,
            third,
            NANOSECONDS);
  }

  /** A lock that cannot be confirmed counts as lost. */
  void verify() {
    if (lost || !renew().exceptionally(failure -> false).join()) {
      throw Refusals.lockLost();
    }
  }

  void release() {
    renewal.cancel(false);
    try {
      if (!Replies.tryAwait(hold.release())) {
        var unused = Replies.bounded(hold.release());
      }
    } finally {
      leaveQueue.run();
    }
  }

  private CompletableFuture<Boolean> renew() {
    if (lost) {
      return completedFuture(false);
    }
    return Replies.bounded(hold.renew())
        .thenApply(
            held -> {
              if (!held) {
                lost = true;
              }
              return held;
            });
  }
}

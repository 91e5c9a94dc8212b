package dev.semel.servlet.internal.async;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.semel.servlet.internal.response.Recording;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Holds a container's thread while an async handler finishes for a client that has hung up. Left
 * alone, the container would recycle the request under the handler, and its result would be lost.
 */
public final class HangUpWait {
  private static final long POLL_MILLIS = 50;

  /** How many threads one filter may hold. Past that, a hang-up ends in outcome-unknown. */
  public static final class Limit {
    private final Semaphore threads = new Semaphore(50);
  }

  private final CountDownLatch ended = new CountDownLatch(1);
  private final Limit limit;
  private final long startedAt;
  private final long timeoutMillis;
  private final Recording recording;
  private volatile @Nullable Runnable end;

  /** The async timeout counts from {@code startedAt}, and is off unless it is positive. */
  HangUpWait(Limit limit, long startedAt, long timeoutMillis, Recording recording) {
    this.limit = limit;
    this.startedAt = startedAt;
    this.timeoutMillis = timeoutMillis;
    this.recording = recording;
  }

  /** Returns when the handler ends its cycle, or when its response can no longer be recorded. */
  void await() {
    if (!limit.threads.tryAcquire()) {
      return;
    }
    try {
      boolean over = false;
      while (!over) {
        over =
            recording.shouldReportHangUp()
                || hasTimedOut()
                || ended.await(POLL_MILLIS, MILLISECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      limit.threads.release();
    }
  }

  /** Takes the handler's last call, which only the held thread may still make. */
  void endWith(Runnable containerCall) {
    end = containerCall;
    ended.countDown();
  }

  @Nullable Runnable end() {
    return end;
  }

  private boolean hasTimedOut() {
    return timeoutMillis > 0 && NANOSECONDS.toMillis(System.nanoTime() - startedAt) > timeoutMillis;
  }
}

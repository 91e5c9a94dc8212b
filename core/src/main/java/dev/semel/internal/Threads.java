package dev.semel.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;

/** Pauses, and background threads that end when idle and never keep a JVM alive. */
public final class Threads {
  private Threads() {}

  /** False if there is no time left to pause in, or the thread is interrupted. */
  public static boolean pause(long nanos, long deadline) {
    long left = deadline - System.nanoTime();
    LockSupport.parkNanos(Math.min(nanos, left));
    return left > 0 && !Thread.currentThread().isInterrupted();
  }

  public static ScheduledThreadPoolExecutor scheduler(String name, int threads) {
    var executor = new ScheduledThreadPoolExecutor(threads, named(name));
    executor.setKeepAliveTime(5, SECONDS);
    executor.allowCoreThreadTimeOut(true);
    executor.setRemoveOnCancelPolicy(true);
    return executor;
  }

  public static ThreadFactory named(String name) {
    return task -> {
      var thread = new Thread(task, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}

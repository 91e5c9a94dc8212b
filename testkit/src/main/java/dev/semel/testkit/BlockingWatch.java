package dev.semel.testkit;

import java.lang.management.ManagementFactory;
import java.util.Arrays;

/** Sees the thread that made it block. It needs no clock, so a slow machine does not mislead it. */
final class BlockingWatch implements AutoCloseable {
  private final Thread watched = Thread.currentThread();
  private volatile boolean sawSocketRead;
  private volatile boolean closed;

  BlockingWatch() {
    var sampler = new Thread(this::sample, "semel-contract-watch");
    sampler.setDaemon(true);
    sampler.start();
  }

  /** How often the thread has slept, parked or waited. */
  long waits() {
    return ManagementFactory.getThreadMXBean().getThreadInfo(watched.getId()).getWaitedCount();
  }

  /** The JVM does not count this as waiting, so it is looked for on the thread's stack. */
  boolean sawSocketRead() {
    return sawSocketRead;
  }

  @Override
  public void close() {
    closed = true;
  }

  private void sample() {
    while (!closed && !sawSocketRead) {
      sawSocketRead =
          Arrays.stream(watched.getStackTrace())
              .anyMatch(frame -> frame.getClassName().equals("java.net.Socket$SocketInputStream"));
    }
  }
}

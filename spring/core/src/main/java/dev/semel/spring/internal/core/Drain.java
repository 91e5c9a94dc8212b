package dev.semel.spring.internal.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.internal.Threads;
import dev.semel.internal.engine.Engine;
import dev.semel.spring.internal.HeldLocks;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;

/**
 * Lets runs be recorded and locks be freed at shutdown. Its phase lies after the web server and
 * listeners have stopped, and before the application's Redis client does. An executor that awaits
 * its tasks does so only after that, so a job may still be at work here.
 */
final class Drain implements SmartLifecycle {
  private static final Logger log = LoggerFactory.getLogger(Drain.class);
  private static final long POLL = MILLISECONDS.toNanos(5);

  private final @Nullable Engine engine;
  private final HeldLocks locks;
  private final Duration limit;
  private volatile boolean running;

  /** There is no engine when the guard is off, but there are still locks. */
  Drain(@Nullable Engine engine, HeldLocks locks, Duration limit) {
    this.engine = engine;
    this.locks = locks;
    this.limit = limit;
  }

  @Override
  public void start() {
    running = true;
  }

  @Override
  public void stop() {
    long deadline = System.nanoTime() + limit.toNanos();
    awaitRuns();
    if (locks.count() > 0 && awaitLocks(deadline)) {
      // A run that began meanwhile is recorded only after its lock is freed.
      awaitRuns();
    }
    running = false;
  }

  private void awaitRuns() {
    if (engine != null) {
      engine.drain();
    }
  }

  private boolean awaitLocks(long deadline) {
    while (locks.count() > 0) {
      if (!Threads.pause(POLL, deadline)) {
        log.warn(
            "shutdown-wait is over with {} locks in use. Their transactions may be rolled back, and"
                + " the locks then stay until their lease ends.",
            locks.count());
        return false;
      }
    }
    return true;
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public int getPhase() {
    return 1000;
  }
}

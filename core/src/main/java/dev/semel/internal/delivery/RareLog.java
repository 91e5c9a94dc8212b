package dev.semel.internal.delivery;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** Lets a warning through once in ten seconds, so that an outage does not flood the log. */
public final class RareLog {
  private static final long PAUSE = SECONDS.toNanos(10);

  private final Logger log;
  private final long burst;
  private final AtomicLong next;
  private final AtomicLong held = new AtomicLong();

  public RareLog(Logger log) {
    this(log, 1);
  }

  /** After a quiet time, this many warnings get through at once. */
  public RareLog(Logger log, int burst) {
    this.log = log;
    this.burst = (burst - 1) * PAUSE;
    next = new AtomicLong(System.nanoTime() - this.burst);
  }

  public void warn(Supplier<String> message) {
    warn(message, null);
  }

  public void warn(Supplier<String> message, @Nullable Throwable cause) {
    pass(message, text -> log.warn(text, cause));
  }

  public void info(Supplier<String> message) {
    pass(message, log::info);
  }

  private void pass(Supplier<String> message, Consumer<String> line) {
    long now = System.nanoTime();
    long due =
        next.getAndUpdate(at -> now - at >= 0 ? now - Math.min(now - at, burst) + PAUSE : at);
    if (now - due >= 0) {
      long more = held.getAndSet(0);
      line.accept(message.get() + (more == 0 ? "" : " (and " + more + " more like it)"));
    } else {
      held.incrementAndGet();
    }
  }
}

package dev.semel.internal.delivery;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.slf4j.Logger;

/** Lets a warning through once in ten seconds, so that an outage does not flood the log. */
public final class RareLog {
  private static final long PAUSE = SECONDS.toNanos(10);

  private final Logger log;
  private final AtomicLong next = new AtomicLong(System.nanoTime());
  private final AtomicLong held = new AtomicLong();

  public RareLog(Logger log) {
    this.log = log;
  }

  public void warn(Supplier<String> message) {
    long now = System.nanoTime();
    long due = next.get();
    if (now - due >= 0 && next.compareAndSet(due, now + PAUSE)) {
      long more = held.getAndSet(0);
      log.warn("{}{}", message.get(), more == 0 ? "" : " (and " + more + " more like it)");
    } else {
      held.incrementAndGet();
    }
  }
}

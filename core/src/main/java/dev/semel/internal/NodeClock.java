package dev.semel.internal;

import dev.semel.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The time by which a node renews leases, dates runs and follows them up. It runs with the system's
 * clock, and a test may move it forward. The timeout of a store call is not its matter.
 */
public final class NodeClock {
  private final AtomicLong ahead = new AtomicLong();

  /** A store in this JVM, whose records lapse and expire by the clock of its nodes. */
  public interface Source {
    NodeClock clock();
  }

  public static NodeClock of(Store store) {
    return store instanceof Source source ? source.clock() : new NodeClock();
  }

  /** For durations, like {@link System#nanoTime}. */
  public long nanos() {
    return System.nanoTime() + ahead.get();
  }

  public Instant now() {
    return Instant.now().plusNanos(ahead.get());
  }

  public void advance(Duration time) {
    ahead.addAndGet(time.toNanos());
  }
}

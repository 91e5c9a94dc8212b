package dev.semel.internal.delivery;

import java.security.SecureRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes owner tokens. They must differ among all nodes but need not be secret, so only the start is
 * random.
 */
public final class Owners {
  /**
   * Odd, so that no token comes twice, and 2^64 over the golden ratio, so that they lie far apart.
   */
  private static final long STEP = 0x9E3779B97F4A7C15L;

  private final AtomicLong last = new AtomicLong(new SecureRandom().nextLong());

  /** The clock sets apart nodes that were restored from one snapshot. */
  public long next() {
    return last.addAndGet(STEP) + System.nanoTime();
  }
}

package dev.semel.postgres.internal;

import dev.semel.store.Lease;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The runs that this node has claimed without steps and has not renewed. While its lease holds,
 * such a run has never lapsed, so it has no listing either, and its end need not look for one.
 *
 * <p>A run may be forgotten when another takes its slot. Its end then costs a little more.
 */
final class FreshClaims {
  private static final int SLOTS = 4096;

  private final AtomicLongArray runs = new AtomicLongArray(SLOTS);

  void add(Lease lease) {
    long run = tag(lease);
    runs.set(Math.floorMod(run, SLOTS), run);
  }

  /** Returns whether the run was there. */
  boolean remove(Lease lease) {
    long run = tag(lease);
    return run != 0 && runs.compareAndSet(Math.floorMod(run, SLOTS), run, 0);
  }

  private static long tag(Lease lease) {
    return lease.owner() ^ lease.id().hashCode();
  }
}

package dev.semel.internal.run;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The resumable runs that are under way on this node, which a shutdown hands on to other nodes. */
public final class ResumableRuns {
  private final Set<LeaseHold> runs = ConcurrentHashMap.newKeySet();
  private volatile boolean shuttingDown;

  void add(LeaseHold run) {
    runs.add(run);
  }

  void remove(LeaseHold run) {
    runs.remove(run);
  }

  /**
   * While it is set, no run is resumed in the background, and those that are stop at their next
   * step.
   */
  public void setShuttingDown(boolean now) {
    shuttingDown = now;
  }

  public boolean isShuttingDown() {
    return shuttingDown;
  }

  /** False if there was none. */
  public boolean handAllOn() {
    List<LeaseHold> left = List.copyOf(runs);
    left.forEach(LeaseHold::handOn);
    return !left.isEmpty();
  }
}

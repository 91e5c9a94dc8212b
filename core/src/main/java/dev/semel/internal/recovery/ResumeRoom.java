package dev.semel.internal.recovery;

import dev.semel.store.RecordId;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * How many runs of one operation a node resumes at a time. A run that takes long stops counting, so
 * that a few which hang do not hold up the rest.
 */
final class ResumeRoom {
  private static final int RECENT = 8;
  private static final int ALL = 64;

  /** When each run that is under way stops counting as recent. */
  private final Map<RecordId, Long> recentUntil = new ConcurrentHashMap<>();

  boolean hasRoom() {
    long now = System.nanoTime();
    return recentUntil.size() < ALL
        && recentUntil.values().stream().filter(until -> until - now > 0).count() < RECENT;
  }

  /** Only the sweep's thread calls this. False if there is no room, or the run is under way. */
  boolean enter(RecordId id, Duration recentFor) {
    return hasRoom()
        && recentUntil.putIfAbsent(id, System.nanoTime() + recentFor.toNanos()) == null;
  }

  void leave(RecordId id) {
    recentUntil.remove(id);
  }

  int size() {
    return recentUntil.size();
  }
}

package dev.semel.redis;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How many replicas of one primary must confirm a write. Unless the user has given a number, that
 * is every replica that has finished its first sync, since any of them may be promoted.
 *
 * <p>A replica that leaves still counts for a while. Its promotion looks just the same from here,
 * and all that the old primary takes from then on is lost.
 */
final class Quorum {
  /** Longer than a planned failover takes to be announced, or a replica to reconnect. */
  private static final Duration HOLD = Duration.ofSeconds(3);

  /** Knows better than the primary itself whether it is being replaced. */
  interface Witness {
    Witness NONE = replicaGoneFor -> true;

    /** Does not block, and is asked again and again until it says yes. */
    boolean vouchesForPrimary(Duration replicaGoneFor);
  }

  private final boolean counts;
  private volatile int wanted;
  private int synced;
  private @Nullable Long fewerSince;
  private boolean newcomersAreLoading;

  Quorum(Safeguards safeguards) {
    counts = safeguards.countsReplicas();
    wanted = counts ? 0 : safeguards.replicas();
  }

  int wanted() {
    return wanted;
  }

  /** Takes in the primary's account of its replicas, and says how many could confirm a write. */
  synchronized long update(Info info, Witness witness) {
    if (counts && info.text("role").equals("slave")) {
      // A write that succeeds has gone to another server, which trying to confirm it will show.
      synced = 0;
      wanted = 1;
      return 1;
    }
    if (counts && info.tellsOfReplicas()) {
      int present = info.syncedReplicas();
      int newcomers = info.newcomers();
      if (present >= synced || isGoneForGood(witness)) {
        synced = present;
        fewerSince = null;
      }
      newcomersAreLoading &= newcomers > 0;
      wanted = Math.max(synced, present + (newcomersAreLoading ? 0 : newcomers));
    }
    return info.number("connected_slaves").orElse(wanted) - info.unreadyReplicas();
  }

  /** So many replicas have confirmed a write, and have therefore finished their first sync. */
  synchronized void confirmedBy(long replicas) {
    if (counts && replicas >= synced) {
      synced = (int) replicas;
      fewerSince = null;
      wanted = Math.max(wanted, synced);
    }
  }

  /**
   * A {@code WAIT} has run out. A {@linkplain Info#newcomers newcomer} that had loaded its copy
   * would have answered it.
   */
  synchronized void waitedInVain() {
    newcomersAreLoading = true;
  }

  private boolean isGoneForGood(Witness witness) {
    long now = System.nanoTime();
    if (fewerSince == null) {
      fewerSince = now;
    }
    Duration gone = Duration.ofNanos(now - fewerSince);
    return gone.compareTo(HOLD) > 0 && witness.vouchesForPrimary(gone);
  }
}

package dev.semel.internal.delivery;

import dev.semel.internal.delivery.CallQueue.Lane;

/**
 * How much may be on its way to the store at a time. It is as much as the store has been answering
 * well within {@code store-timeout}: a call that was sent under a load of 20 and took 100 ms shows
 * that a load of 100 takes about 500 ms.
 *
 * <p>A load is counted in small calls, and times are in nanoseconds. {@link CallQueue} holds the
 * lock.
 */
final class LoadLimit {
  private static final int SMALLEST = 2;
  private static final int USUAL = 32;
  private static final int LARGEST = 4096;

  /** A window far above the load is untested, and would let a whole burst through. */
  private static final int HEADROOM = 4;

  /** The calls that were sent before an answered one, and are still unanswered. */
  record Overtaken(int load, boolean hasClaim) {}

  private final long timeout;
  private int size = USUAL;

  /** How long a call takes when nothing is ahead of it. Sending less would not shorten that. */
  private long unloaded;

  private long neededAt;
  private long answeredAt;
  private long narrowedAt;
  private long promptClaimSentAt;
  private long promptCompletionSentAt;

  LoadLimit(long timeout, long now) {
    this.timeout = timeout;
    neededAt = now;
    answeredAt = now;
    narrowedAt = now;
    promptClaimSentAt = now;
    promptCompletionSentAt = now;
  }

  int size() {
    return size;
  }

  /** A call is sent, which brings the load to this. */
  void sending(int load, long now) {
    if (load * HEADROOM >= size) {
      neededAt = now;
    } else if (now - neededAt > timeout) {
      size = Math.min(size, ceiling(load));
      neededAt = now;
    }
  }

  /**
   * Learns from an answer. A store may read quickly while its writes are queued, so a call that
   * wrote nothing widens the window only if it has overtaken none.
   *
   * @param load what was on its way when the call was sent, with the call itself
   */
  void answered(Lane lane, int load, Overtaken overtaken, long sentAt, long took, boolean wrote) {
    int served = load - overtaken.load();
    // The first answer to a burst has waited behind no other, whichever call it belongs to.
    boolean waitedForNone = load <= SMALLEST || (served <= SMALLEST && sentAt - answeredAt > 0);
    answeredAt = sentAt + took;
    if (took > unloaded ? waitedForNone : wrote) {
      unloaded = Math.min(took, timeout);
    }
    if (took > target()) {
      late(lane, load, sentAt, took);
      return;
    }
    if ((wrote || overtaken.load() == 0) && sentAt - narrowedAt >= 0) {
      // Overtaken calls may stand in another queue, which more room would lengthen. But if a claim
      // passes claims and meets no queue, they hang on one shard, and the other shards need room.
      boolean othersHang = lane == Lane.CLAIM && overtaken.hasClaim() && metNoQueue(took);
      widen(othersHang ? load : served, took);
    }
    if (wrote && sentAt - promptWriteSentAt(lane) > 0) {
      if (lane == Lane.CLAIM) {
        promptClaimSentAt = sentAt;
      } else {
        promptCompletionSentAt = sentAt;
      }
    }
  }

  /**
   * Narrows the window, which only calls that are sent from now on can widen again. But if a later
   * write of the same kind was prompt, the trouble is with one connection or shard, and not the
   * load.
   */
  void late(Lane lane, int load, long sentAt, long took) {
    if (sentAt - promptWriteSentAt(lane) > 0) {
      size = (int) Math.max(SMALLEST, Math.min(size, fits(load, took)));
      narrowedAt = sentAt + took;
    }
  }

  boolean metNoQueue(long took) {
    return took - unloaded < (target() - unloaded) / 4;
  }

  private void widen(int load, long took) {
    long fits = Math.max(fits(load, took), metNoQueue(took) ? 2L * load : 0);
    size = (int) Math.max(size, Math.min(fits, ceiling(load)));
  }

  /** Claims are kept apart, since they may cost a store several times what completions do. */
  private long promptWriteSentAt(Lane lane) {
    return lane == Lane.CLAIM ? promptClaimSentAt : promptCompletionSentAt;
  }

  /** A call may spend a quarter of the time that it has to spare in the store's queue. */
  private long target() {
    return unloaded + (timeout - unloaded) / 4;
  }

  private long fits(int load, long took) {
    return (long) ((double) load * target() / Math.max(1, took));
  }

  private static int ceiling(int load) {
    return Math.min(LARGEST, Math.max(USUAL, HEADROOM * load));
  }
}

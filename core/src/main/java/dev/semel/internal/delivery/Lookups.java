package dev.semel.internal.delivery;

/**
 * Says when a claim that has no turn may read its record, which is all that a replay needs. That is
 * often where reads pass the writes, as when these wait for a replica. It is seldom where they
 * share one queue, since each read would take the place of a write.
 */
final class Lookups {
  private static final int MOST = 64;

  private final long pause;
  private int allowed = 1;
  private int underWay;
  private long notBefore = System.nanoTime();

  /** After a slow read, none is made for that many nanoseconds. */
  Lookups(long pause) {
    this.pause = pause;
  }

  synchronized boolean areQuick() {
    return allowed > 1;
  }

  synchronized boolean tryBegin() {
    boolean may = underWay < allowed && System.nanoTime() - notBefore >= 0;
    underWay += may ? 1 : 0;
    return may;
  }

  synchronized void end(boolean passedTheWrites) {
    underWay--;
    allowed = passedTheWrites ? Math.min(MOST, allowed + 2) : 1;
    notBefore = System.nanoTime() + (passedTheWrites ? 0 : pause);
  }
}

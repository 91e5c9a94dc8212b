package dev.semel.memory;

import dev.semel.internal.NodeClock;
import dev.semel.store.Lease;
import dev.semel.store.StoredRecord;
import org.jspecify.annotations.Nullable;

/**
 * One record. Times are those of {@link NodeClock#nanos}.
 *
 * @param state as last written: a running record lapses at {@code leaseEnd} with no write
 */
record Slot(StoredRecord.State state, long owner, byte[] data, long leaseEnd, long expiry) {
  /** The key, this object, the cache's node and their headers. */
  private static final long OVERHEAD = 260;

  /** Set aside at the claim, so that a full store can still note that a run has finished. */
  static final int ROOM_TO_FINISH = 1024;

  static Slot running(Lease lease, byte[] data, long now) {
    long leaseEnd = now + lease.duration().toNanos();
    return new Slot(
        StoredRecord.State.RUNNING,
        lease.owner(),
        data,
        leaseEnd,
        leaseEnd + lease.retention().toNanos());
  }

  static Slot ended(StoredRecord.State state, Lease lease, byte[] data, long now) {
    return new Slot(state, lease.owner(), data, now, now + lease.retention().toNanos());
  }

  /** The same record with other data. */
  Slot with(byte[] other) {
    return new Slot(state, owner, other, leaseEnd, expiry);
  }

  /** A lock has no retention, and is never a lost run. */
  boolean isUnfinishedRun() {
    return !isCompleted() && expiry != leaseEnd;
  }

  static long weight(@Nullable Slot slot) {
    if (slot == null) {
      return 0;
    }
    return OVERHEAD
        + (slot.isCompleted() ? slot.data.length : Math.max(slot.data.length, ROOM_TO_FINISH));
  }

  boolean isCompleted() {
    return state == StoredRecord.State.COMPLETED;
  }

  boolean isOpenFor(long someone) {
    return owner == someone && !isCompleted();
  }

  StoredRecord.State stateAt(long now) {
    return state == StoredRecord.State.RUNNING && now - leaseEnd >= 0
        ? StoredRecord.State.LAPSED
        : state;
  }

  StoredRecord toRecord(long now) {
    return new StoredRecord(stateAt(now), owner, data);
  }
}

package dev.semel.memory;

import dev.semel.store.StoreException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts the bytes that records take, and warns as they near the limit. The larger a record, the
 * sooner it is refused.
 */
final class Budget {
  private static final Logger log = LoggerFactory.getLogger(MemoryStore.class);
  private static final int LARGE = 64 << 10;

  private final AtomicLong used = new AtomicLong();
  private final AtomicBoolean warned = new AtomicBoolean();
  private final long limit;

  Budget(long limit) {
    this.limit = limit;
  }

  /**
   * Takes room for a record of some size, less what it had, or gives room back if that is negative.
   * False if there is not enough for a record of that size.
   */
  boolean take(long bytes, int recordSize) {
    long ceiling = bytes <= 0 ? Long.MAX_VALUE : ceiling(recordSize);
    long after = used.getAndUpdate(now -> now + bytes <= ceiling ? now + bytes : now) + bytes;
    if (after > ceiling) {
      return false;
    }
    if (after >= limit * 0.8 && warned.compareAndSet(false, true)) {
      log.warn(
          "The memory store has used 80% of its {} bytes, and will refuse new keys when it is full."
              + " Raise 'memory?budget=', shorten retention, or move to a shared store.",
          limit);
    } else if (after < limit * 0.6 && warned.get()) {
      warned.set(false);
    }
    return true;
  }

  StoreException full(int recordSize) {
    return new StoreException(
        StoreException.Kind.FULL,
        ceiling(recordSize) == limit
            ? "the memory store's " + limit + " bytes are used up"
            : "the memory store keeps the rest of its "
                + limit
                + " bytes for smaller records, so a result of "
                + recordSize
                + " bytes is not stored. Raise 'memory?budget=', or move to a shared store.");
  }

  /**
   * A result that is not stored costs a retry its replay, but a refused claim costs the request.
   */
  private long ceiling(int recordSize) {
    if (recordSize <= Slot.ROOM_TO_FINISH) {
      return limit;
    }
    return recordSize <= LARGE ? limit / 5 * 4 : limit / 2;
  }
}

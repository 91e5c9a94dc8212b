package dev.semel.memory;

import dev.semel.store.StoreException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts the bytes that records take, and warns as they near the limit. */
final class Budget {
  private static final Logger log = LoggerFactory.getLogger(MemoryStore.class);

  private final AtomicLong used = new AtomicLong();
  private final AtomicBoolean warned = new AtomicBoolean();
  private final long limit;

  Budget(long limit) {
    this.limit = limit;
  }

  /** Takes bytes, or gives them back if negative. Throws if there are not that many left. */
  void take(long bytes) {
    long before = used.getAndUpdate(now -> now + bytes <= limit ? now + bytes : now);
    long after = before + bytes;
    if (after > limit) {
      throw new StoreException(
          StoreException.Kind.FULL, "the memory store's " + limit + " bytes are used up");
    }
    if (after >= limit * 0.8 && warned.compareAndSet(false, true)) {
      log.warn(
          "The memory store has used 80% of its {} bytes, and will refuse new keys when it is full."
              + " Raise 'memory?budget=', shorten retention, or move to a shared store.",
          limit);
    } else if (after < limit * 0.6 && warned.get()) {
      warned.set(false);
    }
  }
}

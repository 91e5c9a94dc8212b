package dev.semel.concurrency.internal;

import dev.semel.internal.engine.LockLeases;
import java.time.Duration;
import java.util.Optional;

/** Where a lock table gets its locks: from a store, or from a provider. */
interface LockSource {
  /** Empty if another holder had it throughout. */
  Optional<LockLeases.Held> tryLock(String name, Duration wait, Duration lease)
      throws InterruptedException;
}

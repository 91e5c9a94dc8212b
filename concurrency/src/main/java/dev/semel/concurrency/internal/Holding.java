package dev.semel.concurrency.internal;

import dev.semel.internal.engine.LockLeases;
import dev.semel.store.StoreException;

/** A lock that a thread has, from taking it to releasing it. */
final class Holding {
  private final LockLeases.Held lock;
  private final Runnable leaveQueue;

  Holding(LockLeases.Held lock, Runnable leaveQueue) {
    this.lock = lock;
    this.leaveQueue = leaveQueue;
  }

  /** A lock that cannot be confirmed counts as lost. */
  void verify() {
    boolean held;
    try {
      held = lock.confirm();
    } catch (StoreException unconfirmed) {
      held = false;
    }
    if (!held) {
      throw Refusals.lockLost();
    }
  }

  void release() {
    try {
      lock.free();
    } finally {
      leaveQueue.run();
    }
  }
}

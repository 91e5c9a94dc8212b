package dev.semel.concurrency;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Where named locks live, if not in one of Semel's stores. {@link RedissonLocks} has two. */
public interface LockProvider {
  /**
   * Takes a lock that is not reentrant, and that frees itself if this node falls silent.
   *
   * @param wait how long to wait for it
   * @param lease how long it should outlast the last renewal
   * @return empty if another holder had it throughout
   */
  Optional<Hold> tryLock(String name, Duration wait, Duration lease) throws InterruptedException;

  /** A lock that has been taken. Any thread may call it. */
  interface Hold {
    /** Starts the lease anew, without blocking. False if the lock has lapsed, which is final. */
    CompletableFuture<Boolean> renew();

    /** Frees the lock, unless another holder has it by now. */
    CompletableFuture<?> release();
  }
}

package dev.semel.concurrency.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.concurrency.LockProvider;
import dev.semel.concurrency.RefusalException;
import dev.semel.internal.engine.Stores;
import dev.semel.internal.record.Keys;
import dev.semel.store.Lease;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Locks as records with no retention. Such a record vanishes with its lease, so nothing can revive
 * it.
 */
public final class StoreLocks implements LockProvider {
  private static final byte[] FORMAT = {1};
  private static final long FIRST_POLL = MILLISECONDS.toNanos(2);
  private static final long LONGEST_POLL = MILLISECONDS.toNanos(32);

  private final SecureRandom owners = new SecureRandom();
  private final Store store;
  private final String namespace;

  public StoreLocks(Store store, String namespace) {
    this.store = store;
    this.namespace = namespace;

    var unused =
        store
            .find(Keys.nobody(namespace))
            .handle((found, failure) -> true)
            .completeOnTimeout(false, Stores.FIRST_CONTACT.toSeconds(), SECONDS)
            .join();
  }

  @Override
  public Optional<Hold> tryLock(String name, Duration wait, Duration duration)
      throws InterruptedException {
    long deadline = System.nanoTime() + wait.toNanos();
    var lease =
        new Lease(
            Keys.id(namespace, List.of("lock"), List.of(name)),
            owners.nextLong(),
            duration,
            Duration.ZERO);
    for (long poll = FIRST_POLL;
        claim(store, lease, FORMAT).owner() != lease.owner();
        poll = Math.min(poll * 2, LONGEST_POLL)) {
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        return Optional.empty();
      }
      NANOSECONDS.sleep(Math.min(left, ThreadLocalRandom.current().nextLong(poll / 2, poll)));
    }
    return Optional.of(new StoreHold(store, lease));
  }

  static StoredRecord claim(Store store, Lease lease, byte[] data) {
    try {
      return Replies.await(store.claim(lease, data));
    } catch (RefusalException e) {
      // The claim may have landed, and would keep everybody out for a whole lease.
      var unused = Replies.bounded(store.release(lease));
      throw e;
    }
  }

  private record StoreHold(Store store, Lease lease) implements Hold {
    @Override
    public CompletableFuture<Boolean> renew() {
      return store.renew(lease);
    }

    @Override
    public CompletableFuture<?> release() {
      return store.release(lease);
    }
  }
}

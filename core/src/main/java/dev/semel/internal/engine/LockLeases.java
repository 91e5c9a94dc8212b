package dev.semel.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.internal.Threads;
import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Events;
import dev.semel.internal.delivery.Owners;
import dev.semel.internal.delivery.Renewal;
import dev.semel.internal.delivery.StoreCalls;
import dev.semel.internal.delivery.Ticker;
import dev.semel.internal.record.Keys;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Takes, renews and frees locks in a store, with the timeouts, the renewal and the repeated
 * delivery that runs have. A lock is a record with no retention. It vanishes with its lease, so
 * nothing can revive it.
 *
 * <p>This is all that the concurrency module sees of the engine. It works without one, as locks do
 * not depend on whether requests are guarded. Calls block, and throw {@link StoreException}.
 */
public final class LockLeases implements AutoCloseable {
  private static final long FIRST_POLL = MILLISECONDS.toNanos(2);
  private static final long LONGEST_POLL = MILLISECONDS.toNanos(32);

  /** A lock has no {@code max-run}: it is renewed for as long as its holder works. */
  private static final Duration NO_LIMIT = Duration.ofDays(36_500);

  private final Owners owners = new Owners();
  private final String namespace;
  private final StoreCalls store;
  private final Ticker ticker;
  private final Backlog backlog;

  /** A lock that is renewed in the background until it is freed. */
  public final class Held {
    private final Lease lease;
    private final Renewal renewal;

    private Held(Lease lease, long claimedAt) {
      this.lease = lease;
      renewal = new Renewal(store, ticker, "a lock", lease, claimedAt, NO_LIMIT);
      ticker.put(lease.owner(), renewal);
    }

    /** Renews it now. False if it has lapsed. */
    public boolean confirm() {
      return renew(lease);
    }

    /** Never throws: if the store fails, the release is sent again until the lease is over. */
    public void free() {
      ticker.remove(lease.owner(), renewal);
      releaseEventually(lease);
    }
  }

  /** The store stays open when this is closed. */
  public LockLeases(Store store, String namespace, Duration timeout) {
    this.namespace = namespace;
    this.store = new StoreCalls(store, timeout, new Events(List.of()));
    ticker = new Ticker(this.store::expire);
    backlog = new Backlog(this.store, ticker, Long.MAX_VALUE);
    ticker.start();
  }

  /** Gives a first connection the time that it needs. False if the store is down. */
  public boolean awaitStore() {
    try {
      store.check(namespace, Stores.FIRST_CONTACT);
      return true;
    } catch (StoreException down) {
      return false;
    }
  }

  /** The record of a lock. Stored locks depend on the kind and on this derivation. */
  public RecordId id(String kind, String name) {
    return Keys.id(namespace, List.of(kind), List.of(name));
  }

  /** A lease for a new owner. Nothing is sent. */
  public Lease newLease(RecordId id, Duration duration) {
    return new Lease(id, owners.next(), duration, Duration.ZERO);
  }

  /** Claims again and again. Empty if the time is up, or the thread is interrupted. */
  public Optional<Held> acquire(Lease lease, byte[] data, Duration wait) {
    long deadline = System.nanoTime() + wait.toNanos();
    for (long poll = FIRST_POLL; ; poll = Math.min(poll * 2, LONGEST_POLL)) {
      long sentAt = store.clock().nanos();
      if (claim(lease, data).owner() == lease.owner()) {
        return Optional.of(new Held(lease, sentAt));
      }
      // The random part keeps waiting nodes from asking in step.
      if (!Threads.pause(ThreadLocalRandom.current().nextLong(poll / 2, poll), deadline)) {
        return Optional.empty();
      }
    }
  }

  /** Starts to renew a lock that has just been taken by other means. */
  public Held keep(Lease lease) {
    return new Held(lease, store.clock().nanos());
  }

  /** One try. Returns whichever record is there afterwards, and renews nothing. */
  public StoredRecord claim(Lease lease, byte[] data) {
    try {
      return store.limited().claim(lease, s -> s.claim(lease, data));
    } catch (StoreException e) {
      backlog.releaseIfUnsure(lease, e);
      throw e;
    }
  }

  public Optional<StoredRecord> find(RecordId id) {
    return store.await("find", s -> s.find(id));
  }

  public boolean renew(Lease lease) {
    return store.await("renew", s -> s.renew(lease));
  }

  /** One try, for a caller that must know whether it worked. */
  public void release(Lease lease) {
    var unused = store.await("release", Backlog.FinalCall.release(lease).command());
  }

  /** Tries once on this thread, and then in the background. */
  public void releaseEventually(Lease lease) {
    backlog.deliver(lease, Backlog.FinalCall.release(lease), now -> {});
  }

  /** Stops renewing. Locks that are still held lapse. */
  @Override
  public void close() {
    ticker.stop();
  }
}

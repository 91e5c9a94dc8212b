package dev.semel.concurrency.internal;

import dev.semel.concurrency.LockProvider;
import dev.semel.concurrency.Locks;
import dev.semel.concurrency.NamedLock;
import dev.semel.internal.engine.LockLeases;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.transaction.TakenLocks;
import dev.semel.store.Lease;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Takes locks for this node's threads. */
public final class LockTable implements Locks {
  /** The data of a named lock's record, which is only a version. */
  private static final byte[] FORMAT = {1};

  @SuppressWarnings("ThreadLocalUsage") // Each table has its own, and removes a value that is idle.
  private final ThreadLocal<ThreadLocks> threads = new ThreadLocal<>();

  private final LocalQueues queues = new LocalQueues();
  private final IdentityHashMap<Store, LockLeases> leases = new IdentityHashMap<>();
  private final Options options;
  private final LockSource source;
  private volatile Runnable beforeLocking = () -> {};

  /**
   * The settings of a table.
   *
   * @param maxWait how long a call waits for a lock
   * @param storeTimeout how long one call to the store or the provider may take
   */
  public record Options(
      String namespace, Duration maxWait, Duration lease, Duration storeTimeout) {}

  /** Waits for a first contact with the store, but one that is down does not stop it. */
  public LockTable(Store store, Options options) {
    this.options = options;
    LockLeases locks = leasesIn(store);
    var unused = locks.awaitStore();
    source =
        (name, wait, duration) -> {
          Lease lease = locks.newLease(locks.id("lock", name), duration);
          return locks.acquire(lease, FORMAT, wait).map(held -> reported(lease, held));
        };
  }

  public LockTable(LockProvider provider, Options options) {
    this.options = options;
    var holds = new ProviderHolds();
    LockLeases locks = leasesIn(holds.asStore());
    source =
        (name, wait, duration) ->
            provider
                .tryLock(options.namespace() + ":" + name, wait, duration)
                .map(
                    hold -> {
                      Lease lease = locks.newLease(locks.id("lock", name), duration);
                      holds.add(lease, hold);
                      return reported(lease, locks.keep(lease));
                    });
  }

  /** The table that serves these locks, which may be an application's wrapper or a proxy. */
  public static LockTable behind(Locks locks) {
    if (locks instanceof LockTable table) {
      return table;
    }
    RuntimeException failure = null;
    try {
      if (locks.named("semel") instanceof TableLock lock) {
        return lock.table();
      }
    } catch (RuntimeException e) {
      failure = e;
    }
    var refusal =
        new SettingException(
            locks.getClass().getName()
                + " has locks of its own, which Semel cannot keep until a transaction has ended."
                + " Build the Locks with Locks.on(...), or wrap such and return its NamedLock as it"
                + " is. To keep locks somewhere else, implement LockProvider: in Spring as a"
                + " bean.");
    if (failure != null) {
      refusal.addSuppressed(failure);
    }
    throw refusal;
  }

  @Override
  public NamedLock named(String name) {
    return lock("named:", name);
  }

  /**
   * The lock behind a resource's edit lock, which no name of the application's can collide with.
   */
  public TableLock resource(String resource) {
    return lock("resource:", resource);
  }

  /** Edit locks that last this long. Their store need not be that of the named locks. */
  public EditRecords editRecords(Store store, Duration lease) {
    return new EditRecords(leasesIn(store), lease);
  }

  /** How many locks this node has, or is waiting for. One counts until the store has freed it. */
  public int inUse() {
    return queues.size();
  }

  /** Lets a framework report a transaction that it has on the calling thread. */
  public void beforeLocking(Runnable hook) {
    beforeLocking = hook;
  }

  /** It is dropped again once the thread has neither a lock nor a transaction. */
  public ThreadLocks ofThisThread() {
    ThreadLocks locks = threads.get();
    if (locks == null) {
      locks = new ThreadLocks(threads::remove);
      threads.set(locks);
    }
    return locks;
  }

  @Override
  public synchronized void close() {
    leases.values().forEach(LockLeases::close);
  }

  private static LockLeases.Held reported(Lease lease, LockLeases.Held held) {
    TakenLocks.report(lease);
    return held;
  }

  private synchronized LockLeases leasesIn(Store store) {
    return leases.computeIfAbsent(
        store, same -> new LockLeases(store, options.namespace(), options.storeTimeout()));
  }

  Holding take(String name, Duration limit) {
    beforeLocking.run();
    long deadline = System.nanoTime() + limit.toNanos();
    try {
      if (queues.enter(name, limit)) {
        Holding holding = null;
        try {
          Duration left = Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
          holding =
              source
                  .tryLock(name, left, options.lease())
                  .map(held -> new Holding(held, () -> queues.leave(name)))
                  .orElse(null);
        } finally {
          if (holding == null) {
            queues.leave(name);
          }
        }
        if (holding != null) {
          return holding;
        }
      }
    } catch (StoreException e) {
      throw Refusals.storeUnavailable(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw Refusals.locked(Duration.ZERO);
  }

  private TableLock lock(String kind, @Nullable String name) {
    if (name == null || name.isBlank()) {
      throw new IllegalArgumentException("A lock's name is " + (name == null ? "null" : "blank"));
    }
    return new TableLock(this, kind + name, options.maxWait(), () -> () -> {});
  }
}

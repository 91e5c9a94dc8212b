package dev.semel.concurrency.internal;

import dev.semel.concurrency.LockProvider;
import dev.semel.concurrency.Locks;
import dev.semel.concurrency.NamedLock;
import dev.semel.internal.Threads;
import dev.semel.internal.settings.SettingException;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** Takes locks for this node's threads. */
public final class LockTable implements Locks {
  @SuppressWarnings("ThreadLocalUsage") // Each table has its own, and removes a value that is idle.
  private final ThreadLocal<ThreadLocks> threads = new ThreadLocal<>();

  private final LocalQueues queues = new LocalQueues();
  private final ScheduledExecutorService timer = Threads.scheduler("semel-locks", 1);
  private final LockProvider provider;
  private final String namespace;
  private final Duration wait;
  private final Duration lease;
  private volatile Runnable beforeLocking = () -> {};

  public LockTable(LockProvider provider, String namespace, Duration wait, Duration lease) {
    this.provider = provider;
    this.namespace = namespace;
    this.wait = wait;
    this.lease = lease;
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

  public String namespace() {
    return namespace;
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
  public void close() {
    timer.shutdownNow();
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
              provider
                  .tryLock(name, left, lease)
                  .map(hold -> new Holding(hold, lease, timer, () -> queues.leave(name)))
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
    return new TableLock(this, kind + name, wait, () -> () -> {});
  }
}

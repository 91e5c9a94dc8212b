package dev.semel.internal.delivery;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.store.RecordId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one background thread. It visits every chore twenty times a second, which spares each request
 * a timer of its own. A chore never blocks, so none waits for another.
 */
public final class Upkeep {
  private static final Logger log = LoggerFactory.getLogger(Upkeep.class);
  private static final long TICK = MILLISECONDS.toNanos(50);

  /** Work on behalf of one owner. */
  public interface Chore {
    void tick(long now);
  }

  private final Map<Long, Chore> chores = new ConcurrentHashMap<>();
  private final Map<RecordId, Integer> runsUnderWay = new ConcurrentHashMap<>();
  private final Thread thread = new Thread(this::work, "semel-upkeep");
  private final Chore standing;
  private volatile boolean stopped;

  /** The standing chore belongs to no owner, and never ends. */
  public Upkeep(Chore standing) {
    this.standing = standing;
  }

  public void start() {
    thread.setDaemon(true);
    thread.start();
  }

  /** Replaces the owner's chore, if it has one. */
  public void put(long owner, Chore chore) {
    chores.put(owner, chore);
  }

  public void remove(long owner, Chore chore) {
    chores.remove(owner, chore);
  }

  /** Whether this node is still renewing an owner's lease, or sending its final call. */
  public boolean has(long owner) {
    return chores.containsKey(owner);
  }

  public void runBegan(RecordId id) {
    runsUnderWay.merge(id, 1, Integer::sum);
  }

  public void runEnded(RecordId id) {
    runsUnderWay.computeIfPresent(id, (same, runs) -> runs == 1 ? null : runs - 1);
  }

  /** Whether a run of this record goes on here, with or without a lease. */
  public boolean isRunning(RecordId id) {
    return runsUnderWay.containsKey(id);
  }

  public int size() {
    return chores.size();
  }

  public void stop() {
    stopped = true;
    LockSupport.unpark(thread);
    try {
      thread.join(1000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void work() {
    while (!stopped) {
      LockSupport.parkNanos(TICK);
      long now = System.nanoTime();
      visit(standing, now);
      chores.values().forEach(chore -> visit(chore, now));
    }
  }

  private static void visit(Chore chore, long now) {
    try {
      chore.tick(now);
    } catch (RuntimeException | OutOfMemoryError e) {
      // Every lease on this node hangs on this thread, so it outlives a full heap too.
      log.error("Background work failed", e);
    }
  }
}

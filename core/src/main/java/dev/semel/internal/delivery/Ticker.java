package dev.semel.internal.delivery;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.store.RecordId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one background thread. It visits every job twenty times a second, which spares each request a
 * timer of its own. A job never blocks, so none waits for another.
 */
public final class Ticker {
  private static final Logger log = LoggerFactory.getLogger(Ticker.class);
  private static final long TICK = MILLISECONDS.toNanos(50);

  /** Work on behalf of one owner. */
  public interface Job {
    void tick(long now);
  }

  private final Map<Long, Job> jobs = new ConcurrentHashMap<>();
  private final Map<RecordId, Integer> runsUnderWay = new ConcurrentHashMap<>();
  private final Thread thread = new Thread(this::work, "semel-upkeep");
  private final Job standing;
  private volatile boolean stopped;

  /** The standing job belongs to no owner, and never ends. */
  public Ticker(Job standing) {
    this.standing = standing;
  }

  public void start() {
    thread.setDaemon(true);
    thread.start();
  }

  /** Replaces the owner's job, if it has one. */
  public void put(long owner, Job job) {
    jobs.put(owner, job);
  }

  public void remove(long owner, Job job) {
    jobs.remove(owner, job);
  }

  /** Whether this node is still renewing an owner's lease, or sending its final call. */
  public boolean has(long owner) {
    return jobs.containsKey(owner);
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
    return jobs.size();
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
      jobs.values().forEach(job -> visit(job, now));
    }
  }

  private static void visit(Job job, long now) {
    try {
      job.tick(now);
    } catch (RuntimeException | OutOfMemoryError e) {
      // Every lease on this node hangs on this thread, so it outlives a full heap too.
      log.error("Background work failed", e);
    }
  }
}

package dev.semel.sql.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.internal.Threads;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes expired rows in small batches, which take their turn among the store's calls. */
final class Purge {
  private static final Logger log = LoggerFactory.getLogger(Purge.class);
  private static final int BATCH = 500;
  private static final long PAUSE_SECONDS = 5;

  private final ScheduledThreadPoolExecutor timer;
  private final LeasedRows rows;
  private final Workers workers;
  private final ReadOnlyRecovery readOnly;

  Purge(Dialect dialect, Workers workers, ReadOnlyRecovery readOnly) {
    timer = Threads.scheduler("semel-" + dialect.id() + "-purge", 1);
    rows = dialect.leasedRows();
    this.readOnly = readOnly;
    this.workers = workers;
    var unused = timer.scheduleWithFixedDelay(this::run, 1, PAUSE_SECONDS, SECONDS);
  }

  void close() {
    timer.shutdownNow();
  }

  private void run() {
    try {
      while (workers.submit(connection -> rows.purge(connection, BATCH)).get() == BATCH) {
        log.trace("Purged a batch of expired rows");
      }
      // Even an empty batch is a write, so it shows that the database is not read-only.
      readOnly.writeSucceeded();
    } catch (ExecutionException e) {
      log.debug("The purge failed, and will be tried again", e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}

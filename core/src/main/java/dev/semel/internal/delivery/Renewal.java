package dev.semel.internal.delivery;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.store.Lease;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a run's lease alive, up to {@code max-run}. */
public final class Renewal implements Ticker.Job {
  private static final Logger log = LoggerFactory.getLogger(Renewal.class);
  private static final long AFTER_FAILURE = MILLISECONDS.toNanos(100);

  private final StoreCalls store;
  private final Ticker ticker;
  private final String route;
  private final Lease lease;
  private final long deadline;
  private volatile long due;
  private volatile boolean waitsForTurn;
  private volatile boolean over;

  /**
   * Counts from {@code claimedAt}, read from the node's clock before the claim was sent, which errs
   * on the safe side.
   */
  public Renewal(
      StoreCalls store, Ticker ticker, String route, Lease lease, long claimedAt, Duration maxRun) {
    this.store = store;
    this.ticker = ticker;
    this.route = route;
    this.lease = lease;
    deadline = claimedAt + maxRun.toNanos();
    due = claimedAt + lease.duration().toNanos() / 3;
  }

  public long nanosLeft() {
    return deadline - store.clock().nanos();
  }

  @Override
  public void tick(long systemNanos) {
    long now = store.clock().nanos();
    if (over) {
      return;
    }
    if (now - deadline > 0) {
      over = true;
      log.warn(
          "A run on {} is past max-run, and its lease is left to lapse: reference {}",
          route,
          lease.id().reference());
      ticker.remove(lease.owner(), this);
    } else if (now - due >= 0 && !waitsForTurn) {
      waitsForTurn = true;
      // A refusal changes nothing here: the handler cannot be stopped, and its end is reported.
      store
          .limited()
          .send(
              CallQueue.Lane.RENEWAL,
              0,
              "renew",
              this::renew,
              renewed -> {},
              failure -> due = store.clock().nanos() + AFTER_FAILURE);
    }
  }

  private CompletableFuture<Boolean> renew(Store target) {
    due = store.clock().nanos() + lease.duration().toNanos() / 3;
    waitsForTurn = false;
    return target.renew(lease);
  }
}

package dev.semel.internal.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.Attempt;
import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Renewal;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Keys;
import dev.semel.internal.record.Loss;
import dev.semel.store.Lease;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A run under a lease. Any thread may end it, and no end throws for a store failure: the work is
 * done, so the caller must get its real result.
 */
final class LeasedRun implements Run {
  private static final Logger log = LoggerFactory.getLogger(LeasedRun.class);

  private final AtomicBoolean ended = new AtomicBoolean();
  private final EngineContext context;
  private final Call call;
  private final Lease lease;
  private final Entry entry;
  private final CurrentAttempt attempt;
  private final Renewal renewal;
  private volatile boolean earlierRunInDoubt;
  private volatile boolean announced;

  LeasedRun(
      EngineContext context,
      Call call,
      Lease lease,
      Entry entry,
      long claimedAt,
      boolean takenOver) {
    this.context = context;
    this.call = call;
    this.lease = lease;
    this.entry = entry;
    earlierRunInDoubt = takenOver;
    attempt = new CurrentAttempt(call, entry.nonce(), takenOver, null);
    renewal =
        new Renewal(
            context.store(),
            context.ticker(),
            call.route(),
            lease,
            claimedAt,
            call.policy().maxRun());
    context.ticker().put(lease.owner(), renewal);
    context.ticker().runBegan(lease.id());
  }

  @Override
  public Attempt attempt() {
    return attempt;
  }

  @Override
  public long nanosLeft() {
    return renewal.nanosLeft();
  }

  @Override
  public void complete(Result result) {
    var unused = Stages.result(complete(Scheduler.BLOCKING, result));
  }

  CompletableFuture<?> complete(Scheduler scheduler, Result result) {
    return attempt.isReleased() ? release(scheduler) : storeResult(scheduler, result);
  }

  @Override
  public void release() {
    var unused = Stages.result(release(Scheduler.BLOCKING));
  }

  /** If nobody knows what an earlier run did, the key is not freed but stays unknown. */
  CompletableFuture<?> release(Scheduler scheduler) {
    return end(
        scheduler,
        () ->
            earlierRunInDoubt
                ? context.abandonment(lease, entry)
                : Backlog.FinalCall.release(lease));
  }

  @Override
  public void abandon(Loss loss) {
    var unused = Stages.result(abandon(Scheduler.BLOCKING, loss));
  }

  CompletableFuture<?> abandon(Scheduler scheduler, Loss loss) {
    if (attempt.isReleased() && loss != Loss.CUT_OFF) {
      return release(scheduler);
    }
    return end(
        scheduler,
        () -> {
          Entry lost = entry.with(new Entry.Unfinished(loss, lease.retention()));
          logUnknown(call, lost);
          return context.abandonment(lease, lost);
        });
  }

  /** Stores a result: that of this run, or what the lost run before it turned out to have done. */
  CompletableFuture<?> storeResult(Scheduler scheduler, Result result) {
    return end(scheduler, () -> context.completion(lease, entry, result));
  }

  void earlierRunDidNothing() {
    earlierRunInDoubt = false;
  }

  /** The listener has heard that this runs, and so must hear of its end. */
  void announce() {
    announced = true;
  }

  static void logUnknown(Call call, Entry entry) {
    log.warn(
        "Outcome unknown on {}, because {}: reference {}, derived key {}",
        call.route(),
        entry.unfinished().loss().words(),
        call.id().reference(),
        Keys.derived(call.id(), entry.nonce()));
  }

  private CompletableFuture<?> end(Scheduler scheduler, Supplier<Backlog.FinalCall> finalCall) {
    if (!ended.compareAndSet(false, true)) {
      return completedFuture(false);
    }
    CompletableFuture<?> delivered;
    try {
      delivered = context.backlog().deliver(scheduler, lease, finalCall.get(), renewal);
    } catch (RuntimeException | Error e) {
      delivered = failedFuture(e);
    }
    return Stages.andFinally(delivered, this::stopRenewing);
  }

  private void stopRenewing() {
    context.ticker().runEnded(lease.id());
    context.ticker().remove(lease.owner(), renewal);
    if (announced) {
      context.events().tell(listener -> listener.runEnded(call.route(), call.id().reference()));
    }
  }
}

package dev.semel.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.Decision;
import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Result;
import dev.semel.store.Lease;
import dev.semel.store.StoredRecord;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a call does about an earlier run in doubt: resume it, ask the application, run again, or
 * refuse.
 */
final class LostRun {
  private static final Logger log = LoggerFactory.getLogger(LostRun.class);

  private final EngineContext context;
  private final Scheduler scheduler;
  private final Call call;
  private final @Nullable Inquiry inquiry;
  private final Lease lease;
  private final long start;

  LostRun(EngineContext context, Scheduler scheduler, Call call, @Nullable Inquiry inquiry) {
    this.context = context;
    this.scheduler = scheduler;
    this.call = call;
    this.inquiry = inquiry;
    lease = context.newLease(call);
    start = context.clock().nanos();
  }

  CompletableFuture<Verdict> lapsed(StoredRecord found, Entry entry) {
    if (!mayGoOn(entry)) {
      context.doubts().refused(statusOf(found, entry), call.route());
      return report(found, entry).thenApply(any -> unknown());
    }
    if (context.ticker().isRunning(call.id())) {
      // The run is past max-run, or has lost its record, but it is not lost: it may still act.
      return completedFuture(new Verdict.Refuse(Decision.IN_PROGRESS));
    }
    return report(found, entry)
        .thenCompose(
            any ->
                entry.resumption() != null
                    ? new Resume(context, scheduler, call, false).of(found, entry)
                    : TakeOver.then(
                        takeOver().ofLapsed(found, found.data(), entry),
                        () -> reconcile(entry, null, unknown())));
  }

  /**
   * A stored 5xx that is in doubt.
   *
   * @param unchanged what the call gets unless the reconciler knows better
   */
  CompletableFuture<Verdict> storedError(StoredRecord found, Entry opened, Verdict unchanged) {
    if (!mayAsk(opened)) {
      return completedFuture(unchanged);
    }
    return TakeOver.then(
        takeOver().ofStoredError(found, opened),
        () ->
            reconcile(TakeOver.reopened(opened), () -> takeOver().storingAgain(opened), unchanged));
  }

  /**
   * Reconcilers and {@code rerun} never apply to a resumable run, since they would start it over.
   */
  private boolean mayGoOn(Entry entry) {
    return entry.resumption() != null
        ? call.policy().resume() != null && !requireNonNull(entry.note()).declared()
        : mayAsk(entry) || mayRerun(entry);
  }

  private boolean mayAsk(Entry entry) {
    return inquiry != null && (entry.error() == null || call.policy().reconcileErrors());
  }

  private boolean mayRerun(Entry entry) {
    return wasNotCutOff(entry) && entry.error() == null && call.policy().rerun();
  }

  private static boolean wasNotCutOff(Entry entry) {
    return entry.unfinished().loss() != Loss.CUT_OFF;
  }

  /** A retry may meet a lost run before any sweep has, and a take-over would then hide the loss. */
  private CompletableFuture<?> report(StoredRecord found, Entry entry) {
    RunStatus status = statusOf(found, entry);

    if (entry.note() != null && entry.unfinished().loss() != Loss.SILENCE) {
      return completedFuture(false);
    }
    return context
        .store()
        .quietly(scheduler, store -> store.enlist(call.id(), found.owner(), Listings.of(entry)))
        .handle(
            (first, failure) -> {
              if (failure != null) {
                context.doubts().met(status, call.route());
              } else if (first) {
                context.doubts().lost(status);
              }
              return true;
            });
  }

  /** Asks the application what the lost run did, now that this call owns the record. */
  private CompletableFuture<Verdict> reconcile(
      Entry entry, @Nullable Supplier<Backlog.FinalCall> restore, Verdict unchanged) {
    var run = new LeasedRun(context, call, lease, entry, start, true);
    if (restore != null) {
      run.restoreWith(restore);
    }
    CompletableFuture<Inquiry.Answer> answer =
        inquiry == null
            ? completedFuture(Inquiry.Open.UNKNOWN)
            : Stages.start(() -> inquiry.start(run.attempt()).toCompletableFuture());
    return scheduler
        .whenOver(answer, Long.MAX_VALUE)
        .thenCompose(over -> answer.exceptionallyCompose(thrown -> reconcilerFailed(run, thrown)))
        .thenCompose(found -> actOn(found, run, entry, unchanged));
  }

  private CompletableFuture<Verdict> actOn(
      Inquiry.Answer answer, LeasedRun run, Entry entry, Verdict unchanged) {
    if (answer instanceof Inquiry.Done done) {
      return run.storeResult(scheduler, done.result())
          .thenApply(stored -> foundDone(done.result()));
    }
    if (answer == Inquiry.Open.NOT_DONE && wasNotCutOff(entry)) {
      run.earlierRunDidNothing();
    } else if (!mayRerun(entry)) {
      return run.release(scheduler).thenApply(released -> unchanged);
    }
    log.info(
        "Running again after a lost run on {}: reference {}", call.route(), call.id().reference());
    // Only a record that was claimed under resume can have steps, so the key is claimed afresh.
    return call.policy().resume() == null
        ? completedFuture(new Verdict.Proceed(run))
        : run.release(scheduler)
            .thenCompose(released -> new Claim(context, scheduler, call, null).make());
  }

  private Verdict foundDone(Result result) {
    log.info(
        "The reconciler found a lost run on {} done: reference {}",
        call.route(),
        call.id().reference());
    byte[] whole = result.whole();
    return Claim.finished(
        call, new Entry.Finished(whole != null ? whole : result.summary().get(), whole != null));
  }

  private CompletableFuture<Inquiry.Answer> reconcilerFailed(LeasedRun run, Throwable thrown) {
    if (Stages.cause(thrown) instanceof Error error) {
      return run.release(scheduler).thenCompose(released -> failedFuture(error));
    }
    log.warn("The reconciler failed: reference {}", call.id().reference(), Stages.cause(thrown));
    return completedFuture(Inquiry.Open.UNKNOWN);
  }

  private RunStatus statusOf(StoredRecord found, Entry entry) {
    return RunStatus.of(call.id(), found.state(), entry, List.of());
  }

  private TakeOver takeOver() {
    return new TakeOver(context, scheduler, lease);
  }

  private static Verdict unknown() {
    return new Verdict.Refuse(Decision.OUTCOME_UNKNOWN);
  }
}

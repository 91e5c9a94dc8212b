package dev.semel.internal.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.Decision;
import dev.semel.internal.delivery.LimitedCalls;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Loss;
import dev.semel.store.Lease;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One try at a record: claims it, and reads what the store's answer means for the call. */
final class Claim {
  private static final Logger log = LoggerFactory.getLogger(Claim.class);

  private final EngineContext context;
  private final Scheduler scheduler;
  private final Call call;
  private final Lease lease;
  private final @Nullable Inquiry inquiry;

  /** When the claim was sent, which may be a while after it was made. */
  private long start = System.nanoTime();

  Claim(EngineContext context, Scheduler scheduler, Call call, @Nullable Inquiry inquiry) {
    this.scheduler = scheduler;
    this.context = context;
    this.call = call;
    this.inquiry = inquiry;
    lease = context.newLease(call.id(), call.policy().lease(), call.policy().retention());
  }

  /** Fails with {@link StoreException} if the store fails before anything is known of the key. */
  CompletableFuture<Verdict> make() {
    Entry entry = call.firstEntry(lease);
    CompletableFuture<Verdict> verdict =
        claim(context.codec().encode(call.id(), entry))
            .thenCompose(
                found ->
                    found.owner() == lease.owner()
                        ? completedFuture(
                            new Verdict.Proceed(
                                new LeasedRun(context, call, lease, entry, start, false)))
                        : duplicate(found));
    return Stages.onStoreFailure(verdict, this::unreadable);
  }

  /** What a record that a transactional call has found means for it. */
  static Verdict read(EngineContext context, Call call, StoredRecord found) {
    var claim = new Claim(context, Scheduler.BLOCKING, call, null);
    return Stages.result(
        Stages.onStoreFailure(Stages.start(() -> claim.duplicate(found)), claim::unreadable));
  }

  private CompletableFuture<Verdict> unreadable(StoreException failure) {
    if (failure.kind() != StoreException.Kind.UNREADABLE) {
      return failedFuture(failure);
    }
    log.error(
        "Refused a request on {}, because {}: reference {}",
        call.route(),
        failure.getMessage(),
        call.id().reference());
    return refuse(Decision.RECORD_UNREADABLE);
  }

  private CompletableFuture<StoredRecord> claim(byte[] data) {
    LimitedCalls limited = context.store().limited();
    if (context.backlog().isFull()) {
      return limited.completedOrRefused(scheduler, "claim", call.id());
    }
    CompletableFuture<StoredRecord> found =
        limited.claim(
            scheduler,
            lease,
            store -> {
              start = System.nanoTime();
              return store.claim(lease, data);
            });
    return Stages.onStoreFailure(found.thenApply(this::requireLease), this::takeBack);
  }

  private StoredRecord requireLease(StoredRecord found) {
    if (found.owner() == lease.owner() && found.state() != StoredRecord.State.RUNNING) {
      throw new StoreException(StoreException.Kind.UNSURE, "the claim outlasted its own lease");
    }
    return found;
  }

  private CompletableFuture<StoredRecord> takeBack(StoreException failure) {
    context.backlog().releaseIfUnsure(lease, failure);
    return failedFuture(failure);
  }

  private CompletableFuture<Verdict> duplicate(StoredRecord found) {
    Entry entry = context.codec().decode(found.data());
    if (!context.codec().matches(call.id(), entry, call.fingerprint())) {
      return refuse(Decision.KEY_REUSED);
    }
    return switch (found.state()) {
      case COMPLETED ->
          completedFuture(finished(context.codec().unpack(call.id(), entry, call.fingerprint())));
      case RUNNING -> refuse(Decision.IN_PROGRESS);
      // This node may still be retrying the owner's renewal or result, so the run is not lost yet.
      case LAPSED ->
          context.ticker().has(found.owner()) ? refuse(Decision.IN_PROGRESS) : lapsed(found, entry);
    };
  }

  private Verdict finished(Entry.Finished result) {
    if (!call.replayable()) {
      return new Verdict.Refuse(Decision.DUPLICATE);
    }
    return result.whole()
        ? new Verdict.Replay(result.bytes())
        : new Verdict.NotStored(result.bytes());
  }

  private CompletableFuture<Verdict> lapsed(StoredRecord found, Entry entry) {
    if (inquiry == null && !mayRerun(entry)) {
      return completedFuture(unknown(entry));
    }
    if (context.ticker().isRunning(call.id())) {
      // The run is past max-run, or has lost its record, but it is not lost: it may still act.
      return refuse(Decision.IN_PROGRESS);
    }
    CompletableFuture<Decision> takeOver =
        context
            .store()
            .call(scheduler, "take-over", s -> s.takeOver(lease, found.owner(), found.data()))
            .thenApply(taken -> taken ? Decision.RUN : Decision.IN_PROGRESS);
    return Stages.onStoreFailure(
            takeOver,
            e -> {
              if (e.kind() == StoreException.Kind.UNSURE) {
                context.backlog().add(lease, context.abandonment(lease, entry));
              }
              return completedFuture(Decision.STORE_UNAVAILABLE);
            })
        .thenCompose(decision -> decision == Decision.RUN ? reconcile(entry) : refuse(decision));
  }

  /** Asks the application what the lost run did, now that this call owns the record. */
  private CompletableFuture<Verdict> reconcile(Entry entry) {
    var run = new LeasedRun(context, call, lease, entry, start, true);
    CompletableFuture<Inquiry.Answer> answer =
        inquiry == null
            ? completedFuture(Inquiry.Open.UNKNOWN)
            : Stages.start(() -> inquiry.start(run.attempt()).toCompletableFuture());
    return scheduler
        .whenOver(answer, Long.MAX_VALUE)
        .thenCompose(over -> answer.exceptionallyCompose(thrown -> reconcilerFailed(run, thrown)))
        .thenCompose(found -> actOn(found, run, entry));
  }

  private CompletableFuture<Verdict> actOn(Inquiry.Answer answer, LeasedRun run, Entry entry) {
    if (answer instanceof Inquiry.Done done) {
      return run.storeResult(scheduler, done.result())
          .thenApply(stored -> foundDone(done.result()));
    }
    if (answer == Inquiry.Open.NOT_DONE && wasNotCutOff(entry)) {
      run.earlierRunDidNothing();
    } else if (!mayRerun(entry)) {
      return run.release(scheduler).thenApply(released -> unknown(entry));
    }
    log.info(
        "Running again after a lost run on {}: reference {}", call.route(), call.id().reference());
    return completedFuture(new Verdict.Proceed(run));
  }

  private Verdict foundDone(Result result) {
    log.info(
        "The reconciler found a lost run on {} done: reference {}",
        call.route(),
        call.id().reference());
    byte[] whole = result.whole();
    return finished(
        new Entry.Finished(whole != null ? whole : result.summary().get(), whole != null));
  }

  private CompletableFuture<Inquiry.Answer> reconcilerFailed(LeasedRun run, Throwable thrown) {
    if (Stages.cause(thrown) instanceof Error error) {
      return run.release(scheduler).thenCompose(released -> failedFuture(error));
    }
    log.warn("The reconciler failed: reference {}", call.id().reference(), Stages.cause(thrown));
    return completedFuture(Inquiry.Open.UNKNOWN);
  }

  private boolean mayRerun(Entry entry) {
    return wasNotCutOff(entry) && call.policy().rerun();
  }

  private static boolean wasNotCutOff(Entry entry) {
    return entry.unfinished().loss() != Loss.CUT_OFF;
  }

  private static CompletableFuture<Verdict> refuse(Decision decision) {
    return completedFuture(new Verdict.Refuse(decision));
  }

  private Verdict unknown(Entry entry) {
    LeasedRun.logUnknown(call, entry);
    return new Verdict.Refuse(Decision.OUTCOME_UNKNOWN);
  }
}

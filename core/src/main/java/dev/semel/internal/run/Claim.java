package dev.semel.internal.run;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.Decision;
import dev.semel.internal.delivery.LimitedCalls;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.RunNote;
import dev.semel.store.Lease;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.util.Collections;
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
  private long start;

  Claim(EngineContext context, Scheduler scheduler, Call call, @Nullable Inquiry inquiry) {
    this.scheduler = scheduler;
    this.context = context;
    this.call = call;
    this.inquiry = inquiry;
    lease = context.newLease(call);
    start = context.clock().nanos();
  }

  /** Fails with {@link StoreException} if the store fails before anything is known of the key. */
  CompletableFuture<Verdict> make() {
    if (call.origin().oldCaller() != null) {
      return Stages.onStoreFailure(followRecord(), this::unreadable);
    }
    Entry entry = call.firstEntry(lease).noted(call.note(context));
    CompletableFuture<Verdict> verdict =
        claim(context.codec().encode(call.id(), entry))
            .thenCompose(
                found ->
                    found.owner() == lease.owner()
                        ? completedFuture(won(entry))
                        : duplicate(found));
    return Stages.onStoreFailure(verdict, this::unreadable);
  }

  /** What a record that a transactional call has found means for it. */
  static Verdict read(EngineContext context, Call call, StoredRecord found) {
    var claim = new Claim(context, Scheduler.BLOCKING, call, null);
    return Stages.result(
        Stages.onStoreFailure(Stages.start(() -> claim.duplicate(found)), claim::unreadable));
  }

  /** Goes on with a record that is there, and makes none. */
  private CompletableFuture<Verdict> followRecord() {
    return context
        .store()
        .call(scheduler, "find", store -> store.find(call.id()))
        .thenCompose(
            found -> {
              if (found.isPresent()) {
                return duplicate(found.get());
              }
              log.warn(
                  "A resumed run calls '{}' more than that operation's retention after it began, so"
                      + " nobody knows whether an earlier try has done that work: reference {}."
                      + " Resolve the run, or if that work was not done, call the operation"
                      + " yourself under the same key and then resume the run.",
                  call.route(),
                  call.origin().oldCaller());
              return refuse(Decision.OUTCOME_UNKNOWN);
            });
  }

  private Verdict won(Entry entry) {
    var run = new LeasedRun(context, call, lease, entry, start, false);
    if (entry.resumption() != null) {
      run.resumeFrom(Collections.emptySortedMap(), false);
    }
    return new Verdict.Proceed(run);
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
              start = context.clock().nanos();
              return store.claim(
                  lease, call.policy().retention(), call.policy().resume() != null, data);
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
      case COMPLETED -> completed(found, entry);
      case RUNNING -> refuse(Decision.IN_PROGRESS);
      // This node may still be retrying the owner's renewal or result, so the run is not lost yet.
      case LAPSED ->
          context.ticker().has(found.owner())
              ? refuse(Decision.IN_PROGRESS)
              : lostRun().lapsed(found, entry);
    };
  }

  /**
   * Only a route that reconciles errors, or a record without its body, pays for a look at the note.
   */
  private CompletableFuture<Verdict> completed(StoredRecord found, Entry entry) {
    Verdict stored = finished(call, context.codec().unpack(call.id(), entry, call.fingerprint()));
    if (entry.isWhole() && !call.policy().reconcileErrors()) {
      return completedFuture(stored);
    }
    Entry opened = context.codec().opened(call.id(), entry);
    RunNote.StoredError error = opened.error();
    return error == null
        ? completedFuture(stored)
        : lostRun()
            .storedError(
                found,
                opened,
                error.dropped() ? new Verdict.Refuse(Decision.OUTCOME_UNKNOWN) : stored);
  }

  static Verdict finished(Call call, Entry.Finished result) {
    if (!call.replayable()) {
      return new Verdict.Refuse(Decision.DUPLICATE);
    }
    return result.whole()
        ? new Verdict.Replay(result.bytes())
        : new Verdict.NotStored(result.bytes());
  }

  private LostRun lostRun() {
    return new LostRun(context, scheduler, call, inquiry);
  }

  private static CompletableFuture<Verdict> refuse(Decision decision) {
    return completedFuture(new Verdict.Refuse(decision));
  }
}

package dev.semel.internal.engine;

import dev.semel.Decision;
import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Traffic;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Loss;
import dev.semel.store.Lease;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One try at a record: claims it, and reads what the store's answer means for the call. */
final class Claim {
  private static final Logger log = LoggerFactory.getLogger(Claim.class);
  private static final Verdict IN_PROGRESS = new Verdict.Refuse(Decision.IN_PROGRESS);

  private final EngineContext parts;
  private final Call call;
  private final Lease lease;
  private final @Nullable Inquiry inquiry;

  /** When the claim was sent, which may be a while after it was made. */
  private long start = System.nanoTime();

  Claim(EngineContext parts, Call call, @Nullable Inquiry inquiry) {
    this.parts = parts;
    this.call = call;
    this.inquiry = inquiry;
    lease = parts.newLease(call.id(), call.policy().lease(), call.policy().retention());
  }

  /** Throws {@link StoreException} if the store fails before anything is known of the key. */
  Verdict make() {
    Entry entry = call.firstEntry(lease);
    try {
      StoredRecord found = claim(parts.codec().encode(call.id(), entry));
      return found.owner() == lease.owner()
          ? new Verdict.Proceed(new LeasedRun(parts, call, lease, entry, start, false))
          : read(found);
    } catch (StoreException e) {
      return unreadable(e);
    }
  }

  /** What another owner's record means for this call. */
  Verdict read(StoredRecord found) {
    try {
      return duplicate(found, parts.codec().decode(found.data()));
    } catch (StoreException e) {
      return unreadable(e);
    }
  }

  private Verdict unreadable(StoreException failure) {
    if (failure.kind() != StoreException.Kind.UNREADABLE) {
      throw failure;
    }
    log.error(
        "Refused a request on {}, because {}: reference {}",
        call.route(),
        failure.getMessage(),
        call.id().reference());
    return new Verdict.Refuse(Decision.RECORD_UNREADABLE);
  }

  private StoredRecord claim(byte[] data) {
    Traffic traffic = parts.store().traffic();
    if (parts.backlog().isFull()) {
      return traffic.findCompleted(call.id()).orElseThrow(() -> traffic.refused("claim"));
    }
    try {
      StoredRecord found =
          traffic.claim(
              lease,
              store -> {
                start = System.nanoTime();
                return store.claim(lease, data);
              });
      if (found.owner() == lease.owner() && found.state() != StoredRecord.State.RUNNING) {
        throw new StoreException(StoreException.Kind.UNSURE, "the claim outlasted its own lease");
      }
      return found;
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.UNSURE) {
        // If it landed, or lands later, a request that never ran would read as outcome-unknown.
        parts.backlog().add(lease, Backlog.FinalCall.release(lease));
      }
      throw e;
    }
  }

  private Verdict duplicate(StoredRecord found, Entry entry) {
    if (!parts.codec().matches(call.id(), entry, call.fingerprint())) {
      return new Verdict.Refuse(Decision.KEY_REUSED);
    }
    return switch (found.state()) {
      case COMPLETED -> finished(parts.codec().unpack(call.id(), entry, call.fingerprint()));
      case RUNNING -> IN_PROGRESS;
      // After an outage this node may hold the owner's next word, and be about to send it.
      case LAPSED -> parts.upkeep().has(found.owner()) ? IN_PROGRESS : lapsed(found, entry);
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

  private Verdict lapsed(StoredRecord found, Entry entry) {
    boolean workIsOver = entry.unfinished().loss() != Loss.CUT_OFF;
    boolean rerun = workIsOver && call.policy().rerun();
    if (inquiry == null && !rerun) {
      return unknown(entry);
    }
    if (parts.upkeep().isRunning(call.id())) {
      // The run is past max-run, or has lost its record, but it is not lost: it may still act.
      return IN_PROGRESS;
    }
    try {
      if (!parts.store().await("take-over", s -> s.takeOver(lease, found.owner(), found.data()))) {
        return IN_PROGRESS;
      }
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.UNSURE) {
        parts.backlog().add(lease, parts.abandonment(lease, entry));
      }
      return new Verdict.Refuse(Decision.STORE_UNAVAILABLE);
    }
    var run = new LeasedRun(parts, call, lease, entry, start, true);
    Inquiry.Answer answer = ask(run);
    if (answer instanceof Inquiry.Done done) {
      run.settle(done.result());
      log.info(
          "The reconciler found a lost run on {} done: reference {}",
          call.route(),
          call.id().reference());
      byte[] whole = done.result().whole();
      return finished(
          new Entry.Finished(whole != null ? whole : done.result().summary().get(), whole != null));
    }
    if (answer == Inquiry.Open.NOT_DONE && workIsOver) {
      run.earlierRunDidNothing();
    } else if (!rerun) {
      run.release();
      return unknown(entry);
    }
    log.info(
        "Running again after a lost run on {}: reference {}", call.route(), call.id().reference());
    return new Verdict.Proceed(run);
  }

  private Inquiry.Answer ask(Run run) {
    try {
      return inquiry == null ? Inquiry.Open.UNKNOWN : inquiry.ask(run.attempt());
    } catch (Exception e) {
      log.warn("The reconciler failed: reference {}", call.id().reference(), e);
      return Inquiry.Open.UNKNOWN;
    } catch (Error e) {
      run.release();
      throw e;
    }
  }

  private Verdict unknown(Entry entry) {
    LeasedRun.logUnknown(call, entry);
    return new Verdict.Refuse(Decision.OUTCOME_UNKNOWN);
  }
}

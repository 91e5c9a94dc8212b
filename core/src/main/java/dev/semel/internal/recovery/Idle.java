package dev.semel.internal.recovery;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.StepEntry;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.HandOver;
import dev.semel.internal.run.Resume;
import dev.semel.internal.run.TakeOver;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Predicate;

/**
 * A record that no run is at work on, and the ways to change it. Each change first takes the record
 * over, so that of two at once only one is made.
 */
record Idle(EngineContext context, RecordId id, StoredRecord found, Entry entry) {
  private static final Duration LEASE = Duration.ofSeconds(30);

  boolean isLapsed() {
    return HandOver.stateOf(found, entry) == StoredRecord.State.LAPSED;
  }

  boolean isUnsettled() {
    return isLapsed() || entry.error() != null;
  }

  boolean resolve(byte[] result) {
    Duration retention = (isLapsed() ? entry : TakeOver.reopened(entry)).unfinished().retention();
    return asOwner(lease -> apply(context.finalCalls(lease).resolution(entry, retention, result)));
  }

  /** A lapsed record's owner may yet complete it, and that result must not be removed unseen. */
  boolean forget() {
    return found.state() == StoredRecord.State.LAPSED
        ? asOwner(lease -> apply(Backlog.FinalCall.release(lease)))
        : context.store().await("forget", store -> store.forget(id, found.owner()));
  }

  boolean erase(byte[] summary) {
    byte[] data = context.codec().encode(id, Operator.withoutResult(entry, summary));
    return context.store().await("rewrite", store -> store.rewrite(id, found.owner(), data));
  }

  /** Gives the run all its tries again, and takes back a handler's declaration of doubt. */
  boolean resume() {
    return asOwner(this::letGoOn);
  }

  /**
   * A frozen owner may have added to the log since it was read, so it is read again, and must still
   * allow this.
   */
  boolean addStep(StepEntry added, Predicate<Map<String, StepEntry>> allows) {
    return asOwner(
        lease -> {
          SortedMap<Integer, byte[]> steps =
              Stages.result(
                  Resume.logOf(
                      context, Scheduler.BLOCKING, lease, requireNonNull(entry.resumption())));
          boolean made =
              allows.test(StepEntry.latest(steps.values()))
                  && context
                      .store()
                      .await(
                          "step",
                          store ->
                              store.appendStep(
                                  lease,
                                  steps.isEmpty() ? 0 : steps.lastKey() + 1,
                                  added.encode()));
          return letGoOn(lease) && made;
        });
  }

  private boolean letGoOn(Lease lease) {
    Resumption was = requireNonNull(entry.resumption());
    Resumption now = was.next(0, was.hasInput() ? Duration.ZERO : null);
    return apply(
        context
            .finalCalls(lease)
            .abandonment(entry.noted(requireNonNull(entry.note()).declared(false).with(now))));
  }

  /** The change ends the hold again. If it fails, the record is put back. */
  private boolean asOwner(Predicate<Lease> change) {
    Lease lease =
        context.newLease(
            id, LEASE, entry.note() != null ? entry.note().keep() : entry.unfinished().retention());
    var takeOver = new TakeOver(context, Scheduler.BLOCKING, lease);
    if (!Stages.result(
        isLapsed()
            ? takeOver.ofLapsed(found, context.codec().encode(id, entry), entry)
            : takeOver.ofStoredError(found, entry))) {
      return false;
    }
    try {
      return change.test(lease);
    } catch (StoreException e) {
      context
          .backlog()
          .add(
              lease,
              isLapsed()
                  ? context.finalCalls(lease).abandonment(entry)
                  : takeOver.storingAgain(entry));
      throw e;
    }
  }

  private boolean apply(Backlog.FinalCall call) {
    return context.store().await(call.operation(), call.command());
  }
}

package dev.semel.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.Decision;
import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.delivery.StoreCalls;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Result;
import dev.semel.internal.record.RunNote;
import dev.semel.store.Lease;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Takes an unsettled record for a new owner. A try that fails but may have landed is undone in the
 * background.
 */
public record TakeOver(EngineContext context, Scheduler scheduler, Lease lease) {
  /** If the record must be given back, it gets the entry that it had. */
  public CompletableFuture<Boolean> ofLapsed(StoredRecord found, byte[] data, Entry had) {
    return take(
        store ->
            found.state() == StoredRecord.State.COMPLETED
                ? store.reopen(lease, found.owner(), data)
                : store.takeOver(lease, found.owner(), data),
        () -> context.finalCalls(lease).abandonment(had));
  }

  /** For a completed record whose error is in doubt, or whose result is an operator's. */
  public CompletableFuture<Boolean> ofStoredError(StoredRecord found, Entry opened) {

    byte[] data = context.codec().encode(lease.id(), reopened(opened));
    return take(store -> store.reopen(lease, found.owner(), data), () -> storingAgain(opened));
  }

  /** Goes on if the record was taken, and else refuses the call. */
  static CompletableFuture<Verdict> then(
      CompletableFuture<Boolean> taken, Supplier<CompletableFuture<Verdict>> next) {
    return Stages.onStoreFailure(
            taken.thenApply(won -> won ? Decision.RUN : Decision.IN_PROGRESS),
            failure -> completedFuture(Decision.STORE_UNAVAILABLE))
        .thenCompose(
            decision ->
                decision == Decision.RUN
                    ? next.get()
                    : completedFuture(new Verdict.Refuse(decision)));
  }

  /** What the record of a stored 5xx has while somebody looks into it. */
  public static Entry reopened(Entry opened) {
    RunNote note = requireNonNull(opened.note());
    return opened.with(
        new Entry.Unfinished(
            Loss.SERVER_ERROR, note.error() == null ? note.keep() : note.error().retention()));
  }

  /**
   * The store refuses this if the record was never reopened, and that is no sign of repeated work.
   */
  public Backlog.FinalCall storingAgain(Entry opened) {
    Entry.Finished had = context.codec().unpack(lease.id(), opened, Fingerprint.ANY);
    if (opened.isResolution()) {
      return context
          .finalCalls(lease)
          .resolution(opened, requireNonNull(opened.note()).keep(), had.bytes());
    }
    byte[] summary = requireNonNull(opened.error()).summary();
    return context
        .finalCalls(lease)
        .completionInDoubt(opened, new Result(had.whole() ? had.bytes() : null, () -> summary))
        .quietly();
  }

  private CompletableFuture<Boolean> take(
      StoreCalls.Command<Boolean> command, Supplier<Backlog.FinalCall> undo) {
    return Stages.onStoreFailure(
        context.store().call(scheduler, "take-over", command),
        failure -> {
          if (failure.kind() == StoreException.Kind.UNSURE) {
            context.backlog().add(lease, undo.get());
          }
          return failedFuture(failure);
        });
  }
}

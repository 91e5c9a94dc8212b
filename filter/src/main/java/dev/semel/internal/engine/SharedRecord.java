package dev.semel.internal.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.Decision;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.store.RecordId;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Claims a record whose name several callers have in common. It goes to the first of them, whose
 * fingerprint says who that is, and each of the others uses a fallback record of their own. Nodes
 * that know only the shared name thus still meet the duplicates of a caller who is alone.
 *
 * <p>A caller must never hold both records. So whoever wins one looks at the other, and gives way
 * if it is theirs. Of two duplicates that race, at least one sees the other.
 */
final class SharedRecord {
  private final EngineContext context;
  private final Scheduler scheduler;
  private final Call shared;
  private final Call own;
  private final @Nullable Inquiry inquiry;

  SharedRecord(
      EngineContext context,
      Scheduler scheduler,
      Call call,
      RecordId fallback,
      @Nullable Inquiry inquiry) {
    this.context = context;
    this.scheduler = scheduler;
    this.inquiry = inquiry;
    shared = call;
    own = call.named(fallback);
  }

  /** Fails with {@link StoreException} if the store fails before anything is known of the key. */
  CompletableFuture<Verdict> claim() {
    return new Claim(context, scheduler, shared, inquiry)
        .make()
        .thenCompose(
            first ->
                first.decision() == Decision.KEY_REUSED
                    ? claimOwn()
                    : givesWay(first, own)
                        .thenCompose(gave -> gave ? claimOwn() : completedFuture(first)));
  }

  private CompletableFuture<Verdict> claimOwn() {
    return new Claim(context, scheduler, own, inquiry)
        .make()
        .thenCompose(
            second ->
                givesWay(second, shared)
                    .thenApply(gave -> gave ? new Verdict.Refuse(Decision.IN_PROGRESS) : second));
  }

  /** Frees a record that was just won, if the caller has the other one. */
  private CompletableFuture<Boolean> givesWay(Verdict verdict, Call other) {
    if (!(verdict instanceof Verdict.Proceed won) || won.run().attempt().followsLostRun()) {
      return completedFuture(false);
    }
    CompletableFuture<Boolean> hasOther =
        Stages.start(() -> context.store().call(scheduler, "find", store -> store.find(other.id())))
            .thenApply(found -> found.isPresent() && context.belongsTo(other, found.get()));
    // A read that fails frees the record too, and then fails the call.
    return hasOther
        .exceptionally(failure -> true)
        .thenCompose(
            frees ->
                frees
                    ? ((LeasedRun) won.run()).release(scheduler).thenCompose(released -> hasOther)
                    : hasOther);
  }
}

package dev.semel.internal.run;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.Decision;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Result;
import dev.semel.store.Lease;
import dev.semel.store.StoredRecord;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes over the record of a run in doubt, to ask the application what that run did, or to run
 * again.
 */
final class SecondRun {
  private static final Logger log = LoggerFactory.getLogger(SecondRun.class);

  private final EngineContext context;
  private final Scheduler scheduler;
  private final Call call;
  private final Function<Call, CompletableFuture<Verdict>> claimAgain;
  private final Lease lease;
  private final long start;

  SecondRun(
      EngineContext context,
      Scheduler scheduler,
      Call call,
      Function<Call, CompletableFuture<Verdict>> claimAgain) {
    this.context = context;
    this.scheduler = scheduler;
    this.call = call;
    this.claimAgain = claimAgain;
    lease = context.newLease(call);
    start = context.clock().nanos();
  }

  /**
   * Follows a lapsed record, or a stored error that is in doubt.
   *
   * @param unchanged what the call gets if the doubt stays
   */
  CompletableFuture<Verdict> after(
      StoredRecord found,
      Entry had,
      @Nullable Inquiry inquiry,
      Supplier<CompletableFuture<Verdict>> unchanged) {
    var takeOver = new TakeOver(context, scheduler, lease);
    boolean lapsed = found.state() == StoredRecord.State.LAPSED;
    Entry entry = lapsed ? had : TakeOver.reopened(had);
    return TakeOver.then(
        lapsed ? takeOver.ofLapsed(found, found.data(), had) : takeOver.ofStoredError(found, had),
        () -> {
          var hold = new LeaseHold(context, scheduler, call, lease, entry, start, true);
          if (!lapsed) {
            hold.restoreWith(() -> takeOver.storingAgain(had));
          }
          return ask(inquiry, hold).thenCompose(answer -> actOn(answer, hold, entry, unchanged));
        });
  }

  private CompletableFuture<Inquiry.Answer> ask(@Nullable Inquiry inquiry, LeaseHold hold) {
    if (inquiry == null) {
      return completedFuture(Inquiry.Open.UNKNOWN);
    }
    CompletableFuture<Inquiry.Answer> answer =
        Stages.start(() -> inquiry.start(hold.attempt()).toCompletableFuture());
    return scheduler
        .whenOver(answer, Long.MAX_VALUE)
        .thenCompose(over -> answer.exceptionallyCompose(thrown -> reconcilerFailed(hold, thrown)));
  }

  private CompletableFuture<Verdict> actOn(
      Inquiry.Answer answer,
      LeaseHold hold,
      Entry entry,
      Supplier<CompletableFuture<Verdict>> unchanged) {
    if (answer instanceof Inquiry.Done done) {
      return hold.store(done.result(), false).thenApply(stored -> foundDone(done.result()));
    }
    if (answer == Inquiry.Open.NOT_DONE && !Move.mayStillAct(entry)) {
      hold.earlierRunDidNothing();
    } else if (Move.lapsed(entry, call, false) != Move.RERUN) {
      return hold.free().thenCompose(putBack -> unchanged.get());
    }
    log.info(
        "Running again after a lost run on {}: reference {}", call.route(), call.id().reference());
    // Only a record that was claimed under resume can have steps, so the key is claimed afresh.
    return call.policy().resumes()
        ? hold.free()
            .thenCompose(
                freed ->
                    freed
                        ? claimAgain.apply(call)
                        : completedFuture(new Verdict.Refuse(Decision.IN_PROGRESS)))
        : completedFuture(hold.proceed());
  }

  private Verdict foundDone(Result result) {
    log.info(
        "The reconciler found a lost run on {} done: reference {}",
        call.route(),
        call.id().reference());
    byte[] whole = result.whole();
    return call.sender().replays() == Sender.Replays.ALWAYS
        ? Verdict.of(
            new Entry.Finished(whole != null ? whole : result.summary().get(), whole != null))
        : new Verdict.Refuse(Decision.DUPLICATE);
  }

  private CompletableFuture<Inquiry.Answer> reconcilerFailed(LeaseHold hold, Throwable thrown) {
    if (Stages.cause(thrown) instanceof Error error) {
      return hold.free().thenCompose(putBack -> failedFuture(error));
    }
    log.warn("The reconciler failed: reference {}", call.id().reference(), Stages.cause(thrown));
    return completedFuture(Inquiry.Open.UNKNOWN);
  }
}

package dev.semel.internal.run;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.Decision;
import dev.semel.internal.delivery.LimitedCalls;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Keys;
import dev.semel.internal.record.Signs;
import dev.semel.store.Lease;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One try at a record. If the claim finds one, this makes the {@link Move} that the record calls
 * for.
 */
final class Claim {
  private static final Logger log = LoggerFactory.getLogger(Claim.class);

  private static final Set<Move> SEES_LOSS =
      EnumSet.of(Move.UNKNOWN, Move.ASK, Move.RERUN, Move.RESUME);

  private final EngineContext context;
  private final Scheduler scheduler;
  private final Call call;
  private final Lease lease;
  private final @Nullable Inquiry inquiry;

  /** Decides the call again under another name. */
  private final Function<Call, CompletableFuture<Verdict>> again;

  /** When the claim was sent, which may be a while after it was made. */
  private long start;

  Claim(
      EngineContext context,
      Scheduler scheduler,
      Call call,
      @Nullable Inquiry inquiry,
      Function<Call, CompletableFuture<Verdict>> again) {
    this.again = again;
    this.scheduler = scheduler;
    this.context = context;
    this.call = call;
    this.inquiry = inquiry;
    lease = context.newLease(call);
    start = context.clock().nanos();
  }

  /** Fails with {@link StoreException} if the store fails before anything is known of the key. */
  CompletableFuture<Verdict> make(Consumer<Store> alongside) {
    if (call.origin().oldCaller() != null) {
      return Stages.onStoreFailure(followRecord(), this::unreadable);
    }
    Entry entry = call.firstEntry(lease).noted(call.note(context));
    CompletableFuture<Verdict> verdict =
        claim(context.codec().encode(call.id(), entry), alongside)
            .thenCompose(
                found ->
                    found.owner() == lease.owner()
                        ? completedFuture(won(entry))
                        : duplicate(found));
    return Stages.onStoreFailure(verdict, this::unreadable);
  }

  /** What a record that a transactional call has found means for it. */
  Verdict read(StoredRecord found) {
    return Stages.result(
        Stages.onStoreFailure(Stages.start(() -> duplicate(found)), this::unreadable));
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
    var hold = new LeaseHold(context, scheduler, call, lease, entry, start, false);
    if (entry.resumption() != null) {
      hold.resumeFrom(Collections.emptySortedMap(), false);
    }
    return hold.proceed();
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

  private CompletableFuture<StoredRecord> claim(byte[] data, Consumer<Store> alongside) {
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
              alongside.accept(store);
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
    Entry entry = open(found);
    boolean stillOwned =
        found.state() == StoredRecord.State.LAPSED && context.ticker().has(found.owner());
    Move move =
        Move.next(
            new Move.Found(
                stillOwned ? StoredRecord.State.RUNNING : HandOver.stateOf(found, entry),
                entry,
                Likeness.of(context, call, entry)),
            call,
            inquiry != null,
            context.ticker().isRunning(call.id()));
    if (found.state() != StoredRecord.State.LAPSED
        || !SEES_LOSS.contains(move)
        || HandOver.isWaiting(entry)) {
      return make(move, found, entry);
    }
    return context
        .doubts()
        .met(context, scheduler, call, found, entry, move == Move.UNKNOWN)
        .thenCompose(reported -> make(move, found, entry));
  }

  private CompletableFuture<Verdict> make(Move move, StoredRecord found, Entry entry) {
    return switch (move) {
      case KEY_REUSED -> refuse(Decision.KEY_REUSED);
      case FOLLOW -> {
        byte[] next = entry.sign(Signs.Kind.LEADS_TO);
        yield again.apply(
            call.ledTo(
                next != null ? Pointers.named(call.id(), next) : Keys.afterRedirect(call.id()),
                false));
      }
      case IN_PROGRESS -> refuse(Decision.IN_PROGRESS);
      case REPLAY ->
          completedFuture(Verdict.of(context.codec().unpack(call.id(), entry, call.fingerprint())));
      case DUPLICATE ->
          completedFuture(
              new Verdict.Refuse(Decision.DUPLICATE, call.id(), Likeness.difference(call, entry)));
      case UNKNOWN -> refuse(Decision.OUTCOME_UNKNOWN);
      case RESUME -> new Resume(context, scheduler, call, false).of(found, entry);
      case ASK, RERUN ->
          new SecondRun(context, scheduler, call, again)
              .after(
                  found,
                  entry,
                  move == Move.ASK ? inquiry : null,
                  () ->
                      make(
                          found.state() == StoredRecord.State.COMPLETED
                              ? Move.stored(entry, call, Likeness.SAME)
                              : Move.UNKNOWN,
                          found,
                          entry));
    };
  }

  /** A result's note lies inside it. Only a call that may need that note pays for a look at it. */
  private Entry open(StoredRecord found) {
    Entry entry = context.codec().decode(found.data());
    boolean replays =
        entry.isWhole()
            && call.sender().replays() == Sender.Replays.ALWAYS
            && Likeness.difference(call, entry) == null
            && !call.policy().reconcileErrors();
    return replays ? entry : HandOver.unparked(context.codec().opened(call.id(), entry));
  }

  private CompletableFuture<Verdict> refuse(Decision decision) {
    return completedFuture(new Verdict.Refuse(decision, call.id()));
  }
}

package dev.semel.internal.delivery;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.internal.delivery.CallQueue.Lane;
import dev.semel.internal.delivery.CallQueue.Turn;
import dev.semel.internal.delivery.StoreCalls.Command;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Makes the calls that grow with the number of requests, each in its {@linkplain CallQueue turn}.
 * Only a claim or a read is ever dropped, and only before it is sent.
 */
public final class LimitedCalls {
  /** How many timeouts a caller waits to send its final call, before the backlog takes it over. */
  private static final int PATIENCE = 10;

  private final StoreCalls store;
  private final boolean inHeap;
  private final long timeout;
  private final CallQueue turns;
  private final Lookups lookups;

  /** A store that is {@code inHeap} has no queue, so its callers need not take turns. */
  LimitedCalls(StoreCalls store, Duration timeout, boolean inHeap) {
    this.store = store;
    this.inHeap = inHeap;
    this.timeout = timeout.toNanos();
    turns = new CallQueue(this.timeout);
    lookups = new Lookups(this.timeout);
  }

  /** Fails as {@code REFUSED} if its turn has not come within {@code store-timeout}. */
  public CompletableFuture<StoredRecord> claim(
      Scheduler scheduler, Lease lease, Command<StoredRecord> claim) {
    return open(
        scheduler,
        "claim",
        lease.id(),
        claim,
        found -> found,
        found -> found.owner() == lease.owner());
  }

  /** The same for a caller that blocks. */
  public StoredRecord claim(Lease lease, Command<StoredRecord> claim) {
    return Stages.result(claim(Scheduler.BLOCKING, lease, claim));
  }

  /** A read that a request makes in place of a claim. It waits, and is refused, like one. */
  public Optional<StoredRecord> find(RecordId id) {
    return Stages.result(
        open(Scheduler.BLOCKING, "find", id, s -> s.find(id), Optional::of, found -> false));
  }

  /**
   * Stands in for a call that is not sent. Fails as {@code REFUSED} unless the store has time for a
   * read, and the record is completed.
   */
  public CompletableFuture<StoredRecord> completedOrRefused(
      Scheduler scheduler, String operation, RecordId id) {
    return lookups.tryBegin()
        ? lookUp(scheduler, id, timeout)
            .thenApply(found -> found.orElseThrow(() -> refused(operation)))
        : failedFuture(refused(operation));
  }

  /**
   * A write in the middle of a run. It takes its turn like a final call, but is tried only once.
   */
  public CompletableFuture<Boolean> write(
      Scheduler scheduler, String operation, Command<Boolean> command, int size) {
    return end(scheduler, new Backlog.FinalCall(operation, command, size, null))
        .thenApply(answer -> answer.orElseThrow(() -> refused(operation)));
  }

  /**
   * Waits for a turn for as long as the store keeps writing, which slows callers to its pace. Empty
   * if the call was not sent.
   */
  CompletableFuture<Optional<Boolean>> end(Scheduler scheduler, Backlog.FinalCall call) {
    if (inHeap) {
      return store.call(scheduler, call.operation(), call.command()).thenApply(Optional::of);
    }
    Turn turn = turns.ask(Lane.ENDING, call.size());
    if (turn.granted().isDone()) {
      return take(scheduler, turn, call);
    }
    return Stages.repeat(
            () -> {
              long since = System.nanoTime();
              return scheduler
                  .whenOver(turn.granted(), timeout)
                  .thenApply(
                      over ->
                          !turn.granted().isDone()
                              && turns.hasWrittenSince(since)
                              && waited(turn) / PATIENCE < timeout);
            })
        .thenCompose(
            over -> {
              if (isWorthTaking(turn)) {
                return take(scheduler, turn, call);
              }
              turns.pass(turn);
              return completedFuture(Optional.empty());
            });
  }

  /** Sends a call when its turn comes, however late. Exactly one of the two consumers is called. */
  <T> void send(
      Lane lane,
      int bytes,
      String operation,
      Command<T> command,
      Consumer<T> onAnswer,
      Consumer<StoreException> onFailure) {
    Turn turn = turns.ask(lane, bytes);
    var unused =
        turn.granted()
            .thenRun(
                () -> {
                  long sentAt = System.nanoTime();
                  store.send(
                      operation,
                      command,
                      answer -> {
                        turns.answered(turn, sentAt, operation.equals("complete"));
                        onAnswer.accept(answer);
                      },
                      failure -> {
                        turns.failed(turn, sentAt);
                        onFailure.accept(failure);
                      });
                });
  }

  /** Makes a request's first call, or answers it from the record if that is completed. */
  private <T> CompletableFuture<T> open(
      Scheduler scheduler,
      String operation,
      RecordId id,
      Command<T> command,
      Function<StoredRecord, T> asAnswer,
      Predicate<T> wrote) {
    if (inHeap) {
      return store.call(scheduler, operation, command);
    }
    Turn turn = turns.askToClaim();
    if (turn == null) {
      return completedOrRefused(scheduler, operation, id).thenApply(asAnswer);
    }
    if (turn.granted().isDone()) {
      return take(scheduler, turn, operation, command, wrote);
    }
    return awaitOrLookUp(scheduler, turn, id)
        .thenCompose(
            finished -> {
              if (finished.isPresent()) {
                turns.pass(turn);
                return completedFuture(asAnswer.apply(finished.get()));
              }
              if (isWorthTaking(turn)) {
                return take(scheduler, turn, operation, command, wrote);
              }
              turns.claimWaitedInVain();
              turns.pass(turn);
              return failedFuture(refused(operation));
            });
  }

  private CompletableFuture<Optional<Boolean>> take(
      Scheduler scheduler, Turn turn, Backlog.FinalCall call) {
    return take(scheduler, turn, call.operation(), call.command(), applied -> call.isCompletion())
        .thenApply(Optional::of);
  }

  private <T> CompletableFuture<T> take(
      Scheduler scheduler, Turn turn, String operation, Command<T> command, Predicate<T> wrote) {
    long sentAt = System.nanoTime();
    return Stages.start(() -> store.call(scheduler, operation, command))
        .whenComplete(
            (answer, failure) -> {
              if (failure == null && answer != null) {
                turns.answered(turn, sentAt, wrote.test(answer));
              } else {
                turns.failed(turn, sentAt);
              }
            });
  }

  /** If the calls ahead have all failed, this one would only wait a second timeout. */
  private boolean isWorthTaking(Turn turn) {
    return turn.granted().isDone()
        && (turns.hasAnsweredSince(turn.askedAt()) || waited(turn) < timeout / 10);
  }

  /** Completes when the turn has come, the time is up, or the record is found to be completed. */
  private CompletableFuture<Optional<StoredRecord>> awaitOrLookUp(
      Scheduler scheduler, Turn turn, RecordId id) {
    return scheduler
        .whenOver(turn.granted(), lookups.areQuick() ? 0 : moment())
        .thenCompose(over -> lookUpWhenAllowed(scheduler, turn, id))
        .thenCompose(
            finished ->
                scheduler
                    .whenOver(turn.granted(), finished.isPresent() ? 0 : timeout - waited(turn))
                    .thenApply(over -> finished));
  }

  private CompletableFuture<Optional<StoredRecord>> lookUpWhenAllowed(
      Scheduler scheduler, Turn turn, RecordId id) {
    if (turn.granted().isDone() || waited(turn) >= timeout / 2) {
      return completedFuture(Optional.empty());
    }
    if (lookups.tryBegin()) {
      return lookUp(scheduler, id, timeout - waited(turn));
    }
    // A pause that is cut short ends the tries, which bounds the depth of this recursion.
    long since = System.nanoTime();
    return scheduler
        .whenOver(turn.granted(), moment())
        .thenCompose(
            over ->
                System.nanoTime() - since < moment()
                    ? completedFuture(Optional.empty())
                    : lookUpWhenAllowed(scheduler, turn, id));
  }

  /** Never fails: a read that does has been reported, and finds nothing. */
  private CompletableFuture<Optional<StoredRecord>> lookUp(
      Scheduler scheduler, RecordId id, long limit) {
    long start = System.nanoTime();
    return Stages.start(() -> store.call(scheduler, "find", s -> s.find(id), limit))
        .handle(
            (found, failure) -> {
              long took = System.nanoTime() - start;
              lookups.end(failure == null && took * 4 < Math.min(timeout, turns.writeTime()));
              return failure != null
                  ? Optional.empty()
                  : found.filter(record -> record.state() == StoredRecord.State.COMPLETED);
            });
  }

  private StoreException refused(String operation) {
    return store.failed(
        operation,
        new StoreException(
            StoreException.Kind.REFUSED,
            store + " is not keeping up with this node's calls, so this one was not sent"));
  }

  /** How long a waiting claim lets pass before each try to read its record. */
  private long moment() {
    return timeout / 40;
  }

  private static long waited(Turn turn) {
    return System.nanoTime() - turn.askedAt();
  }
}

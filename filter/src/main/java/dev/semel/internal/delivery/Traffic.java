package dev.semel.internal.delivery;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.semel.internal.delivery.StoreCalls.Command;
import dev.semel.internal.delivery.Turns.Lane;
import dev.semel.internal.delivery.Turns.Turn;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Makes the calls that grow with the number of requests, each in its {@linkplain Turns turn}. Only
 * a claim or a read is ever dropped, and only before it is sent.
 */
public final class Traffic {
  /** How many timeouts a caller waits for its ending's turn, before it leaves it to the backlog. */
  private static final int PATIENCE = 10;

  private final StoreCalls store;
  private final boolean inHeap;
  private final long timeout;
  private final Turns turns;
  private final Lookups lookups;

  /** A store that is {@code inHeap} has no queue, so its callers need not take turns. */
  Traffic(StoreCalls store, Duration timeout, boolean inHeap) {
    this.store = store;
    this.inHeap = inHeap;
    this.timeout = timeout.toNanos();
    turns = new Turns(this.timeout);
    lookups = new Lookups(this.timeout);
  }

  /** Fails as {@code REFUSED} if its turn has not come within {@code store-timeout}. */
  public StoredRecord claim(Lease lease, Command<StoredRecord> claim) {
    return open(
        "claim", lease.id(), claim, found -> found, found -> found.owner() == lease.owner());
  }

  /** A read that a request makes in place of a claim. It waits, and is refused, like one. */
  public Optional<StoredRecord> find(RecordId id) {
    return open("find", id, s -> s.find(id), Optional::of, found -> false);
  }

  /** Makes a request's first call, or answers it from the record if that is completed. */
  private <T> T open(
      String operation,
      RecordId id,
      Command<T> command,
      Function<StoredRecord, T> asAnswer,
      Predicate<T> wrote) {
    if (inHeap) {
      return store.await(operation, command);
    }
    Turn turn = turns.askToClaim();
    if (turn == null) {
      return asAnswer.apply(findCompleted(id).orElseThrow(() -> refused(operation)));
    }
    if (!turn.granted().isDone()) {
      Optional<StoredRecord> finished = awaitOrLookUp(turn, id);
      if (finished.isPresent()) {
        turns.pass(turn);
        return asAnswer.apply(finished.get());
      }
      if (!isWorthTaking(turn)) {
        turns.claimWaitedInVain();
        turns.pass(turn);
        throw refused(operation);
      }
    }
    return take(turn, operation, command, wrote);
  }

  /** Stands in for a claim that is not sent. Also empty if the store has no time for a read. */
  public Optional<StoredRecord> findCompleted(RecordId id) {
    return lookups.tryBegin() ? lookUp(id, timeout) : Optional.empty();
  }

  /** Reports a call that was not sent. */
  public StoreException refused(String operation) {
    return store.failed(
        operation,
        new StoreException(
            StoreException.Kind.REFUSED,
            store + " is not keeping up with this node's calls, so this one was not sent"));
  }

  /**
   * Waits for a turn for as long as the store keeps writing, which slows callers to its pace. Empty
   * if the ending was not sent.
   */
  Optional<Boolean> end(Backlog.FinalCall ending) {
    if (inHeap) {
      return Optional.of(store.await(ending.operation(), ending.command()));
    }
    Turn turn = turns.ask(Lane.ENDING, ending.size());
    if (!turn.granted().isDone()) {
      long since;
      int waits = 0;
      do {
        since = System.nanoTime();
        await(turn, timeout);
      } while (!turn.granted().isDone() && turns.hasWrittenSince(since) && ++waits < PATIENCE);
      if (!isWorthTaking(turn)) {
        turns.pass(turn);
        return Optional.empty();
      }
    }
    return Optional.of(
        take(turn, ending.operation(), ending.command(), applied -> ending.isCompletion()));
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

  private <T> T take(Turn turn, String operation, Command<T> command, Predicate<T> wrote) {
    long sentAt = System.nanoTime();
    T answer;
    boolean write;
    try {
      answer = store.await(operation, command);
      write = wrote.test(answer);
    } catch (RuntimeException | Error e) {
      turns.failed(turn, sentAt);
      throw e;
    }
    turns.answered(turn, sentAt, write);
    return answer;
  }

  /** If the calls ahead have all failed, this one would only wait a second timeout. */
  private boolean isWorthTaking(Turn turn) {
    return turn.granted().isDone()
        && (turns.hasAnsweredSince(turn.askedAt()) || waited(turn) < timeout / 10);
  }

  /** Returns when the turn has come, the time is up, or the record is found to be completed. */
  private Optional<StoredRecord> awaitOrLookUp(Turn turn, RecordId id) {
    long moment = timeout / 40;
    if (!lookups.areQuick()) {
      await(turn, moment);
    }
    while (!turn.granted().isDone() && waited(turn) < timeout / 2) {
      if (lookups.tryBegin()) {
        Optional<StoredRecord> finished = lookUp(id, timeout - waited(turn));
        if (finished.isPresent()) {
          return finished;
        }
        break;
      }
      await(turn, moment);
    }
    await(turn, timeout - waited(turn));
    return Optional.empty();
  }

  private Optional<StoredRecord> lookUp(RecordId id, long limit) {
    long start = System.nanoTime();
    boolean passedTheWrites = false;
    try {
      Optional<StoredRecord> found = store.await("find", s -> s.find(id), Duration.ofNanos(limit));
      passedTheWrites = (System.nanoTime() - start) * 4 < Math.min(timeout, turns.writeTime());
      return found.filter(record -> record.state() == StoredRecord.State.COMPLETED);
    } catch (StoreException reported) {
      return Optional.empty();
    } finally {
      lookups.end(passedTheWrites);
    }
  }

  private static long waited(Turn turn) {
    return System.nanoTime() - turn.askedAt();
  }

  /** Waits even on an interrupted thread, as the call itself does. */
  private static void await(Turn turn, long nanos) {
    long start = System.nanoTime();
    boolean interrupted = false;
    for (boolean over = false; !over; ) {
      try {
        over = turn.granted().get(nanos - (System.nanoTime() - start), NANOSECONDS);
      } catch (InterruptedException e) {
        interrupted = true;
      } catch (TimeoutException | ExecutionException e) {
        over = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}

package dev.semel.internal.steps;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.Decision;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.StepEntry;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.Interruption;
import dev.semel.internal.run.StepLog;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A run's log, as this try knows it and adds to it. Once a write is refused or unconfirmed, the run
 * stops.
 */
final class Entries {
  private final EngineContext context;
  private final StepLog.Try current;
  private final Map<String, StepEntry> latest;
  private final AtomicInteger nextNumber;
  private final AtomicLong bytes;
  private volatile Resumption.@Nullable Unconfirmed unconfirmed;

  Entries(EngineContext context, StepLog.Try current, SortedMap<Integer, byte[]> log) {
    this.context = context;
    this.current = current;
    latest = Collections.synchronizedMap(StepEntry.latest(log.values()));
    nextNumber = new AtomicInteger(log.isEmpty() ? 0 : log.lastKey() + 1);
    bytes = new AtomicLong(log.values().stream().mapToLong(data -> data.length).sum());
  }

  @Nullable StepEntry get(String name) {
    return latest.get(name);
  }

  List<StepEntry> all() {
    synchronized (latest) {
      return List.copyOf(latest.values());
    }
  }

  /**
   * Changes only what this try knows. A result is not read again in the same try, so it is not
   * kept.
   */
  void note(StepEntry entry) {
    if (entry.state() == StepEntry.State.NOT_DONE) {
      latest.remove(entry.name());
    } else {
      latest.put(
          entry.name(), entry.isDone() ? StepEntry.mark(entry.name(), entry.state()) : entry);
    }
  }

  /** About the size of the log. */
  long bytes() {
    return bytes.get();
  }

  /** Counts what is written to the log, and gives it back. */
  byte[] counted(byte[] data) {
    bytes.addAndGet(data.length);
    return data;
  }

  int takeNumber() {
    return nextNumber.getAndIncrement();
  }

  /** The entry that the store may lack, which the next owner must write first. */
  Resumption.@Nullable Unconfirmed unconfirmed() {
    return unconfirmed;
  }

  /**
   * Writes that something is about to begin. If that is not confirmed it does not begin, which the
   * next owner is told.
   */
  CompletableFuture<?> mark(Scheduler scheduler, StepEntry mark) {
    int number = takeNumber();
    var cancelled =
        new Resumption.Unconfirmed(
            number + 1, StepEntry.mark(mark.name(), StepEntry.State.NOT_DONE).encode());
    return append(scheduler, number, counted(mark.encode()), cancelled).thenRun(() -> note(mark));
  }

  /** Writes what has happened. */
  CompletableFuture<?> add(Scheduler scheduler, StepEntry entry) {
    var write = new Resumption.Unconfirmed(takeNumber(), counted(entry.encode()));
    note(entry);
    return append(scheduler, write.number(), write.data(), write);
  }

  /** Stops the run, and gives the exception that tells the application's code. */
  Interruption.Stop stop(Decision decision, @Nullable Throwable cause) {
    return current
        .attempt()
        .progress()
        .stop(new Interruption(decision, current.attempt().reference(), null))
        .toException(cause);
  }

  private CompletableFuture<Boolean> append(
      Scheduler scheduler, int number, byte[] data, Resumption.Unconfirmed ifUnconfirmed) {
    CompletableFuture<Boolean> owned =
        context
            .store()
            .limited()
            .write(
                scheduler,
                "step",
                store -> store.appendStep(current.lease(), number, data),
                data.length);
    return Stages.onStoreFailure(
            owned,
            failure -> {
              unconfirmed = ifUnconfirmed;
              return failedFuture(stop(Decision.STORE_UNAVAILABLE, failure));
            })
        .thenCompose(written -> written ? owned : failedFuture(stop(Decision.IN_PROGRESS, null)));
  }
}

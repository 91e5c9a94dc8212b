package dev.semel.memory;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.internal.engine.Run;
import dev.semel.internal.recovery.RunIndex;
import dev.semel.internal.recovery.RunIndex.Listing;
import dev.semel.internal.recovery.RunIndex.Position;
import dev.semel.internal.recovery.RunIndex.Totals;
import dev.semel.internal.recovery.StepLog;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The memory store's index. It hears of each change to a record while that record is locked. */
final class SlotIndex implements RunIndex {
  /**
   * The unfinished runs that are not enlisted under their present owner. They stay here past their
   * expiry.
   */
  private final Map<RecordId, Slot> watched = new ConcurrentHashMap<>();

  private final RunList list = new RunList();
  private final SlotStore store;
  private final SlotSteps steps;

  SlotIndex(SlotStore store, Budget budget) {
    this.store = store;
    steps = new SlotSteps(store, budget);
  }

  /** Returns the new slot. */
  @Nullable Slot changed(RecordId id, @Nullable Slot before, @Nullable Slot after) {
    if (after != null && after.isUnfinishedRun() && !list.has(id, after.owner())) {
      watched.put(id, after);
    } else {
      watched.remove(id);
    }
    if (before != null && (after == null || (after.isCompleted() && !before.isCompleted()))) {
      expired(id);
    }
    return after;
  }

  void expired(RecordId id) {
    list.remove(id);
    steps.drop(id);
  }

  void forgetLosses() {
    watched.clear();
  }

  @Override
  public CompletableFuture<StoredRecord> claim(
      Lease lease, Duration resultRetention, boolean resumable, byte[] data) {
    return store.claim(lease, data);
  }

  @Override
  public CompletableFuture<Boolean> abandon(Lease lease, byte[] data, Listing listing) {
    return store
        .abandon(lease, data)
        .thenCompose(owned -> enlist(lease.id(), lease.owner(), listing).thenApply(first -> owned));
  }

  @Override
  public CompletableFuture<Boolean> completeInDoubt(Lease lease, byte[] data, Listing listing) {
    return store
        .complete(lease, data)
        .thenApply(
            completed -> {
              store.whileLocked(
                  lease.id(),
                  slot -> {
                    if (SlotStore.isOwned(slot, lease) && !list.has(lease.id(), lease.owner())) {
                      list.put(lease.id(), lease.owner(), listing, Instant.now());
                    }
                    return true;
                  });
              return completed;
            });
  }

  @Override
  public CompletableFuture<List<Run>> lost(String namespace, int limit) {
    return completedFuture(
        watched.entrySet().stream()
            .filter(run -> run.getKey().namespace().equals(namespace) && hasLapsed(run.getValue()))
            .limit(limit)
            .map(run -> new Run(run.getKey(), run.getValue().toRecord(), null))
            .toList());
  }

  @Override
  public CompletableFuture<Boolean> enlist(RecordId id, long owner, Listing listing) {
    return completedFuture(
        store.whileLocked(
            id,
            slot -> {
              Slot lost = watched.get(id);
              boolean first =
                  lost != null
                      && lost.owner() == owner
                      && hasLapsed(lost)
                      && watched.remove(id, lost);
              if (slot != null && slot.owner() == owner && (first || list.has(id, owner))) {
                list.put(
                    id,
                    owner,
                    listing,
                    Instant.now().minusNanos(System.nanoTime() - slot.leaseEnd()));
              }
              return first;
            }));
  }

  @Override
  public CompletableFuture<List<Run>> due(String namespace, Set<String> queues, int limit) {
    return completedFuture(
        queues.stream()
            .flatMap(
                queue ->
                    list.due(namespace, queue)
                        .flatMap(
                            line ->
                                runOf(line, null)
                                    .filter(run -> run.record().owner() == line.owner()))
                        .filter(run -> run.record().state() != StoredRecord.State.RUNNING)
                        .limit(limit))
            .toList());
  }

  @Override
  public CompletableFuture<List<Run>> page(String namespace, @Nullable Position after, int limit) {
    return completedFuture(
        list.after(namespace, after)
            .flatMap(line -> runOf(line, line.startedAt()))
            .limit(limit)
            .toList());
  }

  @Override
  public CompletableFuture<Totals> totals(String namespace) {
    List<Instant> starts =
        list.after(namespace, null)
            .filter(line -> store.slotOf(line.id()) != null)
            .map(RunList.Line::startedAt)
            .toList();
    return completedFuture(new Totals(starts.size(), starts.isEmpty() ? null : starts.get(0)));
  }

  @Override
  public CompletableFuture<Boolean> reopen(Lease lease, long previousOwner, byte[] data) {
    return store.answer(
        () ->
            SlotStore.isOwned(
                store.putIf(
                    lease.id(),
                    slot -> slot != null && slot.owner() == previousOwner && slot.isCompleted(),
                    Slot.running(lease, data)),
                lease));
  }

  @Override
  @SuppressWarnings(
      "ReferenceEquality") // Any other slot means that the record has changed since it was read.
  public CompletableFuture<Boolean> rewrite(RecordId id, long owner, byte[] data) {
    return store.answer(
        () -> {
          while (true) {
            Slot read = store.slotOf(id);
            if (read == null || read.owner() != owner || !read.isCompleted()) {
              return false;
            }
            Slot rewritten = read.with(data);
            if (store.putIf(id, slot -> slot == read, rewritten) == rewritten) {
              list.dropFollowUp(id);
              return true;
            }
          }
        });
  }

  @Override
  public StepLog steps() {
    return steps;
  }

  private Stream<Run> runOf(RunList.Line line, @Nullable Instant startedAt) {
    return Stream.ofNullable(store.slotOf(line.id()))
        .map(slot -> new Run(line.id(), slot.toRecord(), startedAt));
  }

  private static boolean hasLapsed(Slot slot) {
    return slot.stateNow() == StoredRecord.State.LAPSED;
  }
}

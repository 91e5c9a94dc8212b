package dev.semel.memory;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.internal.NodeClock;
import dev.semel.store.Lease;
import dev.semel.store.ListPosition;
import dev.semel.store.ListTotals;
import dev.semel.store.Listing;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The memory store's lost and listed runs. It hears of each change to a record while that record is
 * locked.
 */
final class SlotIndex {
  /**
   * The unfinished runs that are not enlisted under their present owner. They stay here past their
   * expiry.
   */
  private final Map<RecordId, Slot> watched = new ConcurrentHashMap<>();

  private final NodeClock clock;
  private final RunList list;
  private final SlotStore store;
  private final SlotSteps steps;

  SlotIndex(SlotStore store, SlotSteps steps) {
    this.store = store;
    this.steps = steps;
    clock = store.clock();
    list = new RunList(clock);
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

  CompletableFuture<Boolean> completeInDoubt(Lease lease, byte[] data, Listing listing) {
    return store
        .complete(lease, data)
        .thenApply(
            completed -> {
              store.whileLocked(
                  lease.id(),
                  slot -> {
                    if (SlotStore.isOwned(slot, lease) && !list.has(lease.id(), lease.owner())) {
                      list.put(lease.id(), lease.owner(), listing, clock.now());
                    }
                    return true;
                  });
              return completed;
            });
  }

  CompletableFuture<List<UnsettledRun>> lost(String namespace, int limit) {
    return completedFuture(
        watched.entrySet().stream()
            .filter(run -> run.getKey().namespace().equals(namespace) && hasLapsed(run.getValue()))
            .limit(limit)
            .map(
                run -> new UnsettledRun(run.getKey(), run.getValue().toRecord(clock.nanos()), null))
            .toList());
  }

  CompletableFuture<Boolean> enlist(RecordId id, long owner, Listing listing) {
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
                    id, owner, listing, clock.now().minusNanos(clock.nanos() - slot.leaseEnd()));
              }
              return first;
            }));
  }

  CompletableFuture<List<UnsettledRun>> due(String namespace, Set<String> queues, int limit) {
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

  CompletableFuture<List<UnsettledRun>> page(
      String namespace, @Nullable ListPosition after, int limit) {
    return completedFuture(
        list.after(namespace, after)
            .flatMap(line -> runOf(line, line.startedAt()))
            .limit(limit)
            .toList());
  }

  CompletableFuture<ListTotals> totals(String namespace) {
    List<Instant> starts =
        list.after(namespace, null)
            .filter(line -> store.slotOf(line.id()) != null)
            .map(RunList.Line::startedAt)
            .toList();
    return completedFuture(new ListTotals(starts.size(), starts.isEmpty() ? null : starts.get(0)));
  }

  CompletableFuture<Boolean> reopen(Lease lease, long previousOwner, byte[] data) {
    return store.answer(
        () ->
            SlotStore.isOwned(
                store.putIf(
                    lease.id(),
                    slot -> slot != null && slot.owner() == previousOwner && slot.isCompleted(),
                    Slot.running(lease, data, clock.nanos())),
                lease));
  }

  @SuppressWarnings(
      "ReferenceEquality") // Any other slot means that the record has changed since it was read.
  CompletableFuture<Boolean> rewrite(RecordId id, long owner, byte[] data) {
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

  private Stream<UnsettledRun> runOf(RunList.Line line, @Nullable Instant startedAt) {
    return Stream.ofNullable(store.slotOf(line.id()))
        .map(slot -> new UnsettledRun(line.id(), slot.toRecord(clock.nanos()), startedAt));
  }

  private boolean hasLapsed(Slot slot) {
    return slot.stateAt(clock.nanos()) == StoredRecord.State.LAPSED;
  }
}

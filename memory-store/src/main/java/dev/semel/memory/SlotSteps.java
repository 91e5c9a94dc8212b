package dev.semel.memory;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** The steps of the memory store's resumable runs. They count against its budget. */
final class SlotSteps {
  private static final int OVERHEAD = 80;

  private final Map<RecordId, SortedMap<Integer, byte[]>> logs = new ConcurrentHashMap<>();
  private final SlotStore store;
  private final Budget budget;

  SlotSteps(SlotStore store, Budget budget) {
    this.store = store;
    this.budget = budget;
  }

  CompletableFuture<Boolean> append(Lease lease, int number, byte[] data) {
    return store.answer(
        () -> {
          if (!budget.take(OVERHEAD + data.length, data.length)) {
            throw budget.full(data.length);
          }
          var added = new AtomicBoolean();
          boolean owned =
              store.whileLocked(
                  lease.id(),
                  slot -> {
                    boolean open =
                        slot != null
                            && slot.owner() == lease.owner()
                            && slot.state() == StoredRecord.State.RUNNING;
                    added.set(
                        open
                            && logs.computeIfAbsent(lease.id(), id -> new ConcurrentSkipListMap<>())
                                    .putIfAbsent(number, data)
                                == null);
                    return open;
                  });
          if (!added.get()) {
            giveBack(data);
          }
          return owned;
        });
  }

  CompletableFuture<SortedMap<Integer, byte[]>> read(RecordId id) {
    SortedMap<Integer, byte[]> log = store.slotOf(id) == null ? null : logs.get(id);
    return completedFuture(log == null ? new TreeMap<>() : new TreeMap<>(log));
  }

  void drop(RecordId id) {
    SortedMap<Integer, byte[]> log = logs.remove(id);
    if (log != null) {
      log.values().forEach(this::giveBack);
    }
  }

  private void giveBack(byte[] entry) {
    budget.take(-OVERHEAD - entry.length, 0);
  }
}

package dev.semel.memory;

import static dev.semel.store.StoredRecord.State.COMPLETED;
import static dev.semel.store.StoredRecord.State.LAPSED;
import static dev.semel.store.StoredRecord.State.RUNNING;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import dev.semel.internal.InHeap;
import dev.semel.internal.NodeClock;
import dev.semel.store.Lease;
import dev.semel.store.ListPosition;
import dev.semel.store.ListTotals;
import dev.semel.store.Listing;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Each operation is one atomic change to the {@link Slot} of a record, which is null if there is
 * none.
 */
final class SlotStore implements MemoryStore, InHeap, NodeClock.Source {
  private record Released(RecordId id, long owner) {}

  interface Condition {
    boolean holdsFor(@Nullable Slot slot);
  }

  private final NodeClock clock = new NodeClock();
  private final Budget budget;
  private final Cache<RecordId, Slot> records;
  private final SlotIndex index;
  private final SlotSteps steps;

  /** No call here can arrive late, so nothing is lost if one of these is evicted. */
  private final Cache<Released, Boolean> released =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .ticker(clock::nanos)
          .expireAfterWrite(RELEASE_MEMORY)
          .maximumSize(1000)
          .build();

  SlotStore(Budget budget) {
    this.budget = budget;
    steps = new SlotSteps(this, budget);
    index = new SlotIndex(this, steps);
    records =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .ticker(clock::nanos)
            .expireAfter(new AtItsExpiry())
            .<RecordId, Slot>evictionListener((id, slot, cause) -> expired(id, slot))
            .build();
  }

  @Override
  public void clear() {
    records.asMap().keySet().forEach(id -> putIf(id, slot -> true, null));
    index.forgetLosses();
  }

  @Override
  public CompletableFuture<StoredRecord> claim(
      Lease lease, Duration resultRetention, boolean resumable, byte[] data) {
    return answer(
        () -> {
          Slot found = records.getIfPresent(lease.id());
          if (found == null) {
            found =
                putIf(
                    lease.id(),
                    slot -> slot == null && !isReleased(lease),
                    Slot.running(lease, data, clock.nanos()));
          }
          if (found == null) {
            throw new StoreException(StoreException.Kind.REFUSED, "this owner has been released");
          }
          return found.toRecord(clock.nanos());
        });
  }

  @Override
  public CompletableFuture<Boolean> renew(Lease lease) {
    Condition renewable =
        slot -> slot != null && slot.owner() == lease.owner() && slot.state() == RUNNING;
    Slot after =
        records
            .asMap()
            .computeIfPresent(
                lease.id(),
                (id, slot) ->
                    renewable.holdsFor(slot)
                        ? index.changed(id, slot, Slot.running(lease, slot.data(), clock.nanos()))
                        : slot);
    return completedFuture(renewable.holdsFor(after));
  }

  @Override
  public CompletableFuture<Boolean> complete(Lease lease, byte[] data) {
    Condition allowed = slot -> slot == null ? !isReleased(lease) : slot.isOpenFor(lease.owner());
    return answer(
        () ->
            isOwned(
                putIf(lease.id(), allowed, Slot.ended(COMPLETED, lease, data, clock.nanos())),
                lease));
  }

  @Override
  public CompletableFuture<Void> release(Lease lease) {
    released.put(new Released(lease.id(), lease.owner()), true);
    putIf(lease.id(), openFor(lease), null);
    return completedFuture(null);
  }

  @Override
  public CompletableFuture<Boolean> abandon(Lease lease, byte[] data, Listing listing) {
    Condition open = openFor(lease);
    return answer(
            () ->
                open.holdsFor(
                    putIf(lease.id(), open, Slot.ended(LAPSED, lease, data, clock.nanos()))))
        .thenCompose(owned -> enlist(lease.id(), lease.owner(), listing).thenApply(first -> owned));
  }

  @Override
  public CompletableFuture<Boolean> takeOver(Lease lease, long previousOwner, byte[] data) {
    Condition lapsed =
        slot ->
            slot != null && slot.owner() == previousOwner && slot.stateAt(clock.nanos()) == LAPSED;
    return answer(
        () -> isOwned(putIf(lease.id(), lapsed, Slot.running(lease, data, clock.nanos())), lease));
  }

  @Override
  public CompletableFuture<Optional<StoredRecord>> find(RecordId id) {
    return completedFuture(
        Optional.ofNullable(records.getIfPresent(id)).map(slot -> slot.toRecord(clock.nanos())));
  }

  @Override
  public CompletableFuture<Boolean> forget(RecordId id, long owner) {
    Condition over =
        slot -> slot != null && slot.owner() == owner && slot.stateAt(clock.nanos()) != RUNNING;
    return completedFuture(putIf(id, over, null) == null);
  }

  @Override
  public CompletableFuture<Boolean> completeInDoubt(Lease lease, byte[] data, Listing listing) {
    return index.completeInDoubt(lease, data, listing);
  }

  @Override
  public CompletableFuture<Boolean> reopen(Lease lease, long previousOwner, byte[] data) {
    return index.reopen(lease, previousOwner, data);
  }

  @Override
  public CompletableFuture<Boolean> rewrite(RecordId id, long owner, byte[] data) {
    return index.rewrite(id, owner, data);
  }

  @Override
  public CompletableFuture<List<UnsettledRun>> lost(String namespace, int limit) {
    return index.lost(namespace, limit);
  }

  @Override
  public CompletableFuture<Boolean> enlist(RecordId id, long owner, Listing listing) {
    return index.enlist(id, owner, listing);
  }

  @Override
  public CompletableFuture<List<UnsettledRun>> due(
      String namespace, Set<String> queues, int limit) {
    return index.due(namespace, queues, limit);
  }

  @Override
  public CompletableFuture<List<UnsettledRun>> page(
      String namespace, @Nullable ListPosition after, int limit) {
    return index.page(namespace, after, limit);
  }

  @Override
  public CompletableFuture<ListTotals> totals(String namespace) {
    return index.totals(namespace);
  }

  @Override
  public CompletableFuture<Boolean> appendStep(Lease lease, int number, byte[] data) {
    return steps.append(lease, number, data);
  }

  @Override
  public CompletableFuture<SortedMap<Integer, byte[]>> steps(RecordId id) {
    return steps.read(id);
  }

  @Override
  public CompletableFuture<Void> check(String namespace) {
    return CompletableFuture.allOf();
  }

  @Override
  public NodeClock clock() {
    return clock;
  }

  @Override
  public void close() {}

  @Override
  public String toString() {
    return "the memory store";
  }

  @Nullable Slot slotOf(RecordId id) {
    return records.getIfPresent(id);
  }

  /** Looks at a record while nothing can change it. */
  boolean whileLocked(RecordId id, Condition action) {
    var answer = new AtomicBoolean();
    var unused =
        putIf(
            id,
            slot -> {
              answer.set(action.holdsFor(slot));
              return false;
            },
            null);
    return answer.get();
  }

  private void expired(@Nullable RecordId id, @Nullable Slot slot) {
    budget.take(-Slot.weight(slot), 0);
    index.expired(requireNonNull(id));
  }

  private static Condition openFor(Lease lease) {
    return slot -> slot != null && slot.isOpenFor(lease.owner());
  }

  static boolean isOwned(@Nullable Slot slot, Lease lease) {
    return slot != null && slot.owner() == lease.owner();
  }

  private boolean isReleased(Lease lease) {
    return released.getIfPresent(new Released(lease.id(), lease.owner())) != null;
  }

  /** Returns what is there afterwards. Throws if the budget has no room for the change. */
  @Nullable Slot putIf(RecordId id, Condition condition, @Nullable Slot next) {
    int size = next == null ? 0 : next.data().length;
    var noRoom = new AtomicBoolean();
    // This must not throw. The cache would keep an expired slot whose room it has just given back.
    Slot after =
        records
            .asMap()
            .compute(
                id,
                (unused, before) -> {
                  if (!condition.holdsFor(before)) {
                    return before;
                  }
                  noRoom.set(!budget.take(Slot.weight(next) - Slot.weight(before), size));
                  return noRoom.get() ? before : index.changed(id, before, next);
                });
    if (noRoom.get()) {
      throw budget.full(size);
    }
    return after;
  }

  /**
   * Expired records are swept only as the cache is used, so a full store sweeps and tries again.
   */
  <T> CompletableFuture<T> answer(Supplier<T> call) {
    try {
      return completedFuture(call.get());
    } catch (StoreException first) {
      records.cleanUp();
    }
    try {
      return completedFuture(call.get());
    } catch (StoreException e) {
      return failedFuture(e);
    }
  }

  /** Spelt out, since an application may bring a Caffeine that has no {@code Expiry.writing}. */
  private static final class AtItsExpiry implements Expiry<RecordId, Slot> {
    @Override
    public long expireAfterCreate(RecordId id, Slot slot, long now) {
      return slot.expiry() - now;
    }

    @Override
    public long expireAfterUpdate(RecordId id, Slot slot, long now, long left) {
      return expireAfterCreate(id, slot, now);
    }

    @Override
    public long expireAfterRead(RecordId id, Slot slot, long now, long left) {
      return left;
    }
  }
}

package dev.semel.memory;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import dev.semel.internal.InHeap;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps records in the heap, within a budget of bytes. It guards one JVM and forgets everything
 * when that stops.
 *
 * <p>A record leaves only when its retention ends, because evicting one would allow a second run. A
 * full store refuses new keys, and records a response that does not fit as not stored.
 */
public final class MemoryStore implements Store, InHeap {
  private record Released(RecordId id, long owner) {}

  private interface Change {
    @Nullable Slot apply(@Nullable Slot slot);
  }

  private final Budget budget;
  private final Cache<RecordId, Slot> records;

  /** No call here can arrive late, so nothing is lost if one of these is evicted. */
  private final Cache<Released, Boolean> released =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .expireAfterWrite(RELEASE_MEMORY)
          .maximumSize(1000)
          .build();

  private MemoryStore(long bytes) {
    var counted = new Budget(bytes);
    budget = counted;
    records =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfter(
                Expiry.<RecordId, Slot>writing(
                    (id, slot) -> Duration.ofNanos(slot.expiry() - System.nanoTime())))
            .evictionListener((id, slot, cause) -> counted.take(-Slot.weight(slot)))
            .build();
  }

  /** A store whose budget is a tenth of the largest heap. */
  public static MemoryStore create() {
    return withBudget(Runtime.getRuntime().maxMemory() / 10);
  }

  /**
   * A store whose records take at most this many bytes.
   *
   * @throws IllegalArgumentException if that is less than 4KB
   */
  public static MemoryStore withBudget(long bytes) {
    if (bytes < 4096) {
      throw new IllegalArgumentException(
          "the budget must be at least 4KB, not " + bytes + " bytes");
    }
    return new MemoryStore(bytes);
  }

  /** Forgets every record, running ones too. For use between tests. */
  public void clear() {
    records.asMap().keySet().forEach(id -> change(id, slot -> null));
  }

  @Override
  public CompletableFuture<StoredRecord> claim(Lease lease, byte[] data) {
    return answer(
        () -> {
          Slot found = records.getIfPresent(lease.id());
          return requireNonNull(
                  found != null
                      ? found
                      : change(
                          lease.id(),
                          slot -> {
                            if (slot == null && isReleased(lease)) {
                              throw new StoreException(
                                  StoreException.Kind.REFUSED, "this owner has been released");
                            }
                            return slot != null ? slot : Slot.running(lease, data);
                          }))
              .toRecord();
        });
  }

  @Override
  public CompletableFuture<Boolean> renew(Lease lease) {
    Predicate<@Nullable Slot> renewable =
        slot ->
            slot != null
                && slot.owner() == lease.owner()
                && slot.state() == StoredRecord.State.RUNNING;
    return answer(
        () ->
            renewable.test(
                change(
                    lease.id(),
                    slot ->
                        slot != null && renewable.test(slot)
                            ? Slot.running(lease, slot.data())
                            : slot)));
  }

  @Override
  public CompletableFuture<Boolean> complete(Lease lease, byte[] data) {
    return answer(
        () -> {
          Slot after =
              change(
                  lease.id(),
                  slot ->
                      (slot == null ? !isReleased(lease) : slot.isOpenFor(lease.owner()))
                          ? Slot.ended(StoredRecord.State.COMPLETED, lease, data)
                          : slot);
          return after != null && after.owner() == lease.owner();
        });
  }

  @Override
  public CompletableFuture<Void> release(Lease lease) {
    released.put(new Released(lease.id(), lease.owner()), true);
    change(lease.id(), slot -> slot != null && slot.isOpenFor(lease.owner()) ? null : slot);
    return completedFuture(null);
  }

  @Override
  public CompletableFuture<Boolean> abandon(Lease lease, byte[] data) {
    return answer(
        () -> {
          Slot after =
              change(
                  lease.id(),
                  slot ->
                      slot != null && slot.isOpenFor(lease.owner())
                          ? Slot.ended(StoredRecord.State.LAPSED, lease, data)
                          : slot);
          return after != null && after.isOpenFor(lease.owner());
        });
  }

  @Override
  public CompletableFuture<Boolean> takeOver(Lease lease, long previousOwner, byte[] data) {
    return answer(
        () -> {
          Slot after =
              change(
                  lease.id(),
                  slot ->
                      slot != null
                              && slot.owner() == previousOwner
                              && slot.stateNow() == StoredRecord.State.LAPSED
                          ? Slot.running(lease, data)
                          : slot);
          return after != null && after.owner() == lease.owner();
        });
  }

  @Override
  public CompletableFuture<Optional<StoredRecord>> find(RecordId id) {
    return completedFuture(Optional.ofNullable(records.getIfPresent(id)).map(Slot::toRecord));
  }

  @Override
  public CompletableFuture<Boolean> forget(RecordId id, long owner) {
    return answer(
        () ->
            change(
                    id,
                    slot ->
                        slot != null
                                && slot.owner() == owner
                                && slot.stateNow() != StoredRecord.State.RUNNING
                            ? null
                            : slot)
                == null);
  }

  /** Does nothing, as the store has no thread or connection. */
  @Override
  public void close() {}

  @Override
  public String toString() {
    return "the memory store";
  }

  private boolean isReleased(Lease lease) {
    return released.getIfPresent(new Released(lease.id(), lease.owner())) != null;
  }

  /** Applies a change atomically, and returns what is there afterwards. */
  private @Nullable Slot change(RecordId id, Change change) {
    return records
        .asMap()
        .compute(
            id,
            (unused, before) -> {
              Slot after = change.apply(before);
              budget.take(Slot.weight(after) - Slot.weight(before));
              return after;
            });
  }

  /**
   * Expired records are swept only as the cache is used, so a full store sweeps and tries again.
   */
  private <T> CompletableFuture<T> answer(Supplier<T> call) {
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
}

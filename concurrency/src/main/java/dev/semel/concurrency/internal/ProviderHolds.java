package dev.semel.concurrency.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.concurrency.LockProvider;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;

/**
 * Presents the locks that a {@link LockProvider} has granted as a store, so that they are renewed
 * and released by the same code as Semel's own. It keeps no records.
 */
final class ProviderHolds implements Store {
  /** An entry goes with its lease, even if its release never succeeded. */
  private final Map<Lease, LockProvider.Hold> holds =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** A provider is not asked again about a lock that it has once called lapsed. */
  private final Set<Lease> lapsed =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  void add(Lease lease, LockProvider.Hold hold) {
    holds.put(lease, hold);
  }

  @Override
  public CompletableFuture<Boolean> renew(Lease lease) {
    LockProvider.Hold hold = holds.get(lease);
    if (hold == null || lapsed.contains(lease)) {
      return completedFuture(false);
    }
    return hold.renew()
        .thenApply(
            held -> {
              if (!held) {
                lapsed.add(lease);
              }
              return held;
            });
  }

  @Override
  public CompletableFuture<Void> release(Lease lease) {
    LockProvider.Hold hold = holds.get(lease);
    return hold == null
        ? CompletableFuture.allOf()
        : hold.release().thenRun(() -> holds.remove(lease));
  }

  @Override
  public CompletableFuture<StoredRecord> claim(Lease lease, byte[] data) {
    return noRecords();
  }

  @Override
  public CompletableFuture<Boolean> complete(Lease lease, byte[] data) {
    return noRecords();
  }

  @Override
  public CompletableFuture<Boolean> abandon(Lease lease, byte[] data) {
    return noRecords();
  }

  @Override
  public CompletableFuture<Boolean> takeOver(Lease lease, long previousOwner, byte[] data) {
    return noRecords();
  }

  @Override
  public CompletableFuture<Optional<StoredRecord>> find(RecordId id) {
    return noRecords();
  }

  @Override
  public CompletableFuture<Boolean> forget(RecordId id, long owner) {
    return noRecords();
  }

  @Override
  public void close() {}

  @Override
  public String toString() {
    return "the lock provider";
  }

  private static <T> CompletableFuture<T> noRecords() {
    return failedFuture(new UnsupportedOperationException("A lock provider keeps no records"));
  }
}

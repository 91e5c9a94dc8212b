package dev.semel.spring.internal.store;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.store.Lease;
import dev.semel.store.ListPosition;
import dev.semel.store.ListTotals;
import dev.semel.store.Listing;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Stands in while an application has named no store, so that one which guards nothing can start. It
 * is empty, and refuses every write with the cure.
 */
public record NoStore(String cure) implements Store {

  @Override
  public CompletableFuture<Void> check(String namespace) {
    return CompletableFuture.allOf();
  }

  @Override
  public CompletableFuture<Optional<StoredRecord>> find(RecordId id) {
    return completedFuture(Optional.empty());
  }

  @Override
  public CompletableFuture<List<UnsettledRun>> lost(String namespace, int limit) {
    return completedFuture(List.of());
  }

  @Override
  public CompletableFuture<List<UnsettledRun>> due(
      String namespace, Set<String> queues, int limit) {
    return completedFuture(List.of());
  }

  @Override
  public CompletableFuture<List<UnsettledRun>> page(
      String namespace, @Nullable ListPosition after, int limit) {
    return completedFuture(List.of());
  }

  @Override
  public CompletableFuture<ListTotals> totals(String namespace) {
    return completedFuture(new ListTotals(0, null));
  }

  @Override
  public CompletableFuture<SortedMap<Integer, byte[]>> steps(RecordId id) {
    return completedFuture(new TreeMap<>());
  }

  @Override
  public CompletableFuture<StoredRecord> claim(
      Lease lease, Duration resultRetention, boolean resumable, byte[] data) {
    return refusal();
  }

  @Override
  public CompletableFuture<Boolean> renew(Lease lease) {
    return refusal();
  }

  @Override
  public CompletableFuture<Boolean> complete(Lease lease, byte[] data) {
    return refusal();
  }

  @Override
  public CompletableFuture<Boolean> completeInDoubt(Lease lease, byte[] data, Listing listing) {
    return refusal();
  }

  @Override
  public CompletableFuture<Void> release(Lease lease) {
    return refusal();
  }

  @Override
  public CompletableFuture<Boolean> abandon(Lease lease, byte[] data, Listing listing) {
    return refusal();
  }

  @Override
  public CompletableFuture<Boolean> takeOver(Lease lease, long previousOwner, byte[] data) {
    return refusal();
  }

  @Override
  public CompletableFuture<Boolean> reopen(Lease lease, long previousOwner, byte[] data) {
    return refusal();
  }

  @Override
  public CompletableFuture<Boolean> rewrite(RecordId id, long owner, byte[] data) {
    return refusal();
  }

  @Override
  public CompletableFuture<Boolean> forget(RecordId id, long owner) {
    return refusal();
  }

  @Override
  public CompletableFuture<Boolean> enlist(RecordId id, long owner, Listing listing) {
    return refusal();
  }

  @Override
  public CompletableFuture<Boolean> appendStep(Lease lease, int number, byte[] data) {
    return refusal();
  }

  @Override
  public void close() {}

  @Override
  public String toString() {
    return "no store yet";
  }

  private <T> CompletableFuture<T> refusal() {
    return failedFuture(new StoreException(StoreException.Kind.MISCONFIGURED, cure));
  }
}

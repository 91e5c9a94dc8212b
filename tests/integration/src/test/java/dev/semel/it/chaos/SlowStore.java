package dev.semel.it.chaos;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.semel.internal.InHeap;
import dev.semel.internal.Threads;
import dev.semel.store.Lease;
import dev.semel.store.ListPosition;
import dev.semel.store.ListTotals;
import dev.semel.store.Listing;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiPredicate;
import java.util.function.Supplier;

/**
 * A store as a user might write it, over a slow server: a few threads, and a queue without bound.
 * It serves every call, also one whose caller has given up.
 */
final class SlowStore implements Store {
  /** How long each call keeps a thread. */
  volatile Duration pause;

  /** Which calls need a thread, by operation and record. The others are answered at once. */
  volatile BiPredicate<String, RecordId> isSlow = (operation, id) -> true;

  /** Which calls are applied but never answered. */
  volatile BiPredicate<String, RecordId> isUnanswered = (operation, id) -> false;

  private final Map<String, LongAdder> calls = new ConcurrentHashMap<>();
  private final Store behind;
  private final ExecutorService threads;

  SlowStore(Store behind, int threads, Duration pause) {
    this.behind = behind;
    this.threads = Executors.newFixedThreadPool(threads, Threads.named("slow-store"));
    this.pause = pause;
  }

  long calls(String operation) {
    return calls.getOrDefault(operation, new LongAdder()).sum();
  }

  long calls() {
    return calls.values().stream().mapToLong(LongAdder::sum).sum();
  }

  /** Over the memory store, a claim that finds a record counts as a {@code replay}. */
  @Override
  public CompletableFuture<StoredRecord> claim(
      Lease lease, Duration resultRetention, boolean resumable, byte[] data) {
    boolean reads = behind instanceof InHeap && behind.find(lease.id()).join().isPresent();
    return serve(
        reads ? "replay" : "claim",
        lease.id(),
        () -> behind.claim(lease, resultRetention, resumable, data));
  }

  @Override
  public CompletableFuture<Boolean> renew(Lease lease) {
    return serve("renew", lease.id(), () -> behind.renew(lease));
  }

  @Override
  public CompletableFuture<Boolean> complete(Lease lease, byte[] data) {
    return serve("complete", lease.id(), () -> behind.complete(lease, data));
  }

  @Override
  public CompletableFuture<Void> release(Lease lease) {
    return serve("release", lease.id(), () -> behind.release(lease));
  }

  @Override
  public CompletableFuture<Boolean> abandon(Lease lease, byte[] data, Listing listing) {
    return serve("abandon", lease.id(), () -> behind.abandon(lease, data, listing));
  }

  @Override
  public CompletableFuture<Boolean> takeOver(Lease lease, long previousOwner, byte[] data) {
    return serve("take-over", lease.id(), () -> behind.takeOver(lease, previousOwner, data));
  }

  @Override
  public CompletableFuture<Optional<StoredRecord>> find(RecordId id) {
    return serve("find", id, () -> behind.find(id));
  }

  @Override
  public CompletableFuture<Boolean> forget(RecordId id, long owner) {
    return serve("forget", id, () -> behind.forget(id, owner));
  }

  @Override
  public CompletableFuture<Boolean> completeInDoubt(Lease lease, byte[] data, Listing listing) {
    return serve("complete", lease.id(), () -> behind.completeInDoubt(lease, data, listing));
  }

  @Override
  public CompletableFuture<Boolean> reopen(Lease lease, long previousOwner, byte[] data) {
    return behind.reopen(lease, previousOwner, data);
  }

  @Override
  public CompletableFuture<Boolean> rewrite(RecordId id, long owner, byte[] data) {
    return behind.rewrite(id, owner, data);
  }

  @Override
  public CompletableFuture<List<UnsettledRun>> lost(String namespace, int limit) {
    return behind.lost(namespace, limit);
  }

  @Override
  public CompletableFuture<Boolean> enlist(RecordId id, long owner, Listing listing) {
    return behind.enlist(id, owner, listing);
  }

  @Override
  public CompletableFuture<List<UnsettledRun>> due(
      String namespace, Set<String> queues, int limit) {
    return behind.due(namespace, queues, limit);
  }

  @Override
  public CompletableFuture<List<UnsettledRun>> page(
      String namespace, ListPosition after, int limit) {
    return behind.page(namespace, after, limit);
  }

  @Override
  public CompletableFuture<ListTotals> totals(String namespace) {
    return behind.totals(namespace);
  }

  @Override
  public CompletableFuture<Void> check(String namespace) {
    return behind.check(namespace);
  }

  @Override
  public CompletableFuture<Boolean> appendStep(Lease lease, int number, byte[] data) {
    return behind.appendStep(lease, number, data);
  }

  @Override
  public CompletableFuture<SortedMap<Integer, byte[]>> steps(RecordId id) {
    return behind.steps(id);
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  @Override
  public String toString() {
    return "A slow store with the calls " + calls;
  }

  private <T> CompletableFuture<T> serve(
      String operation, RecordId id, Supplier<CompletableFuture<T>> call) {
    calls.computeIfAbsent(operation, unused -> new LongAdder()).increment();
    if (isUnanswered.test(operation, id)) {
      return call.get().newIncompleteFuture();
    }
    if (!isSlow.test(operation, id)) {
      return call.get();
    }
    return CompletableFuture.runAsync(this::sleep, threads).thenCompose(slept -> call.get());
  }

  private void sleep() {
    try {
      NANOSECONDS.sleep(pause.toNanos());
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }
}

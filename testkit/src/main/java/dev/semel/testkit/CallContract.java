package dev.semel.testkit;

import static dev.semel.store.StoredRecord.State.COMPLETED;
import static dev.semel.store.StoredRecord.State.RUNNING;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The part of {@link StoreContract} on threads, futures and races. */
abstract class CallContract extends TimeContract {
  private static final int ROUNDS = 50;
  private static final int TRIES = 20;

  /** A call may meet a lock that is held for a moment, but not most of the time. */
  @Test
  void noCallBlocks() {
    store().find(id).join();
    Map<String, Integer> waits = new LinkedHashMap<>();
    try (var watch = new BlockingWatch()) {
      for (int i = 0; i < TRIES; i++) {
        everyCall(store())
            .forEach(
                (name, call) -> {
                  long before = watch.waits();
                  CompletableFuture<?> reply = call.get();
                  int waited = waits.merge(name, watch.waits() > before ? 1 : 0, Integer::sum);
                  assertTrue(waited <= TRIES / 2, name + " sleeps or waits on the caller's thread");
                  reply.join();
                  assertFalse(
                      watch.sawSocketRead(), "a call reads a socket on the caller's thread");
                });
      }
    }
  }

  @Test
  void manyCallsMayBeUnderWayAtOnce() {
    List<CompletableFuture<StoredRecord>> replies =
        IntStream.range(0, ROUNDS)
            .mapToObj(owner -> store().claim(new Lease(newId(), owner, LONG, LONG), FIRST))
            .toList();
    for (int owner = 0; owner < ROUNDS; owner++) {
      assertEquals(owner, replies.get(owner).join().owner());
    }
  }

  @Test
  void nextCallMayComeFromTheThreadThatAnswers() throws Exception {
    Lease owner = lease();
    Store store = store();
    assertTrue(
        store
            .claim(owner, FIRST)
            .thenCompose(won -> store.renew(owner))
            .thenCompose(renewed -> store.complete(owner, SECOND))
            .get());
  }

  @Test
  void callerThatStopsWaitingMayAskAgain() {
    Lease owner = lease();
    store().claim(owner, FIRST).completeExceptionally(new TimeoutException());
    // The store may take that for a dead connection, and need a moment for a new one.
    awaitUntil(() -> failureOf(store().claim(owner, FIRST)) == null);
    expect(found(), RUNNING, owner, FIRST);
  }

  @Test
  void arraysStayAsTheyWerePassedOrReturned() {
    Lease owner = lease();
    byte[] claimed = {1, 2, 3};
    byte[] completed = {4, 5, 6};
    byte[] returned = store().claim(owner, claimed).join().data();
    byte[] read = found().data();
    store().complete(owner, completed).join();
    expect(found(), COMPLETED, owner, new byte[] {4, 5, 6});
    store().forget(id, owner.owner()).join();

    for (byte[] first : List.of(claimed, returned, read)) {
      assertArrayEquals(new byte[] {1, 2, 3}, first);
    }
    assertArrayEquals(new byte[] {4, 5, 6}, completed);
  }

  @Test
  void ofRacingClaimsOneWins() throws Exception {
    for (int round = 0; round < ROUNDS; round++) {
      RecordId contested = newId();
      List<Long> owners =
          race(
              8,
              rival ->
                  store().claim(new Lease(contested, rival, LONG, LONG), FIRST).join().owner());
      assertEquals(1, Set.copyOf(owners).size(), "all must see one owner");
    }
  }

  @Test
  void ofLateCompletionAndRacingTakeOversOneWins() throws Exception {
    for (int round = 0; round < ROUNDS; round++) {
      var old = new Lease(newId(), 0, LONG, LONG);
      store().claim(old, FIRST).join();
      store().abandon(old, FIRST, WAITING).join();
      List<Boolean> won =
          race(
              4,
              rival ->
                  (rival == 0
                          ? store().complete(old, SECOND)
                          : store().takeOver(new Lease(old.id(), rival, LONG, LONG), 0, FIRST))
                      .join());
      assertEquals(1, Collections.frequency(won, true));
      assertEquals(won.indexOf(true), store().find(old.id()).join().orElseThrow().owner());
    }
  }

  @Test
  void claimThatRacesItsReleaseLeavesNothing() throws Exception {
    for (int round = 0; round < ROUNDS; round++) {
      var owner = new Lease(newId(), 1, LONG, LONG);
      race(
          2,
          rival ->
              rival == 0
                  ? store().claim(owner, FIRST).handle((won, refused) -> true).join()
                  : store().release(owner).thenApply(done -> true).join());
      assertEquals(Optional.empty(), store().find(owner.id()).join());
    }
  }

  @Test
  void ofRacingTakeOverAndForgetOneWins() throws Exception {
    for (int round = 0; round < ROUNDS; round++) {
      var old = new Lease(newId(), 0, LONG, LONG);
      store().claim(old, FIRST).join();
      store().abandon(old, FIRST, WAITING).join();
      List<Boolean> won =
          race(
              2,
              rival ->
                  (rival == 0
                          ? store().takeOver(new Lease(old.id(), 1, LONG, LONG), 0, FIRST)
                          : store().forget(old.id(), 0))
                      .join());
      assertEquals(won.get(0), store().find(old.id()).join().isPresent());
    }
  }

  /** Each of a store's calls on a new record, in an order in which all succeed. */
  Map<String, Supplier<CompletableFuture<?>>> everyCall(Store store) {
    var first = new Lease(newId(), 1, LONG, LONG);
    var second = new Lease(first.id(), 2, LONG, LONG);
    var third = new Lease(first.id(), 3, LONG, LONG);
    String namespace = first.id().namespace();
    Map<String, Supplier<CompletableFuture<?>>> calls = new LinkedHashMap<>();
    calls.put("check", () -> store.check(namespace));
    calls.put("claim", () -> store.claim(first, LONG, true, FIRST));
    calls.put("renew", () -> store.renew(first));
    calls.put("appendStep", () -> store.appendStep(first, 0, FIRST));
    calls.put("steps", () -> store.steps(first.id()));
    calls.put("abandon", () -> store.abandon(first, FIRST, WAITING));
    calls.put("lost", () -> store.lost(namespace, 1));
    calls.put("enlist", () -> store.enlist(first.id(), first.owner(), WAITING));
    calls.put("due", () -> store.due(namespace, Set.of("queue"), 1));
    calls.put("page", () -> store.page(namespace, null, 1));
    calls.put("totals", () -> store.totals(namespace));
    calls.put("takeOver", () -> store.takeOver(second, first.owner(), FIRST));
    calls.put("completeInDoubt", () -> store.completeInDoubt(second, SECOND, WAITING));
    calls.put("rewrite", () -> store.rewrite(first.id(), second.owner(), FIRST));
    calls.put("reopen", () -> store.reopen(third, second.owner(), FIRST));
    calls.put("complete", () -> store.complete(third, SECOND));
    calls.put("find", () -> store.find(first.id()));
    calls.put("forget", () -> store.forget(first.id(), third.owner()));
    calls.put("release", () -> store.release(first));
    return calls;
  }

  /** Waits for a call, and gives its failure if it has one. */
  static @Nullable StoreException failureOf(CompletableFuture<?> reply) {
    try {
      reply.join();
      return null;
    } catch (CompletionException e) {
      return assertInstanceOf(StoreException.class, e.getCause());
    }
  }

  private static <T> List<T> race(int rivals, IntFunction<T> move) throws Exception {
    var start = new CyclicBarrier(rivals);
    ExecutorService threads = Executors.newFixedThreadPool(rivals);
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result :
          threads.invokeAll(
              IntStream.range(0, rivals)
                  .<Callable<T>>mapToObj(
                      rival ->
                          () -> {
                            start.await();
                            return move.apply(rival);
                          })
                  .toList())) {
        results.add(result.get());
      }
      return results;
    } finally {
      threads.shutdownNow();
    }
  }
}

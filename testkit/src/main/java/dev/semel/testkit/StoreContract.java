package dev.semel.testkit;

import static dev.semel.store.StoredRecord.State.COMPLETED;
import static dev.semel.store.StoredRecord.State.LAPSED;
import static dev.semel.store.StoredRecord.State.RUNNING;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * What every {@link Store} must do, as JUnit Jupiter tests. Extend it and supply the store.
 *
 * <p>Each test uses records of its own, so all may share one store and one server. To have failures
 * tested in full, also override {@link #openStoreWithLittleRoom} and {@link #openUnreachableStore}.
 */
@Timeout(60)
public abstract class StoreContract extends CallContract {
  private static final int HUGE = 20 << 20;
  private static final int PIECE = 128 << 10;

  /** For subclasses. */
  protected StoreContract() {}

  /** The store under test: the same one on every call within a test. The subclass closes it. */
  @Override
  protected abstract Store store();

  /**
   * Opens an empty store with room for between 1MB and 16MB, which a test fills and closes. By
   * default there is none, and {@link #store} is only offered one result of 20MB.
   */
  protected Optional<Store> openStoreWithLittleRoom() {
    return Optional.empty();
  }

  /**
   * Opens a store whose server is down, which a test calls and closes. By default there is none,
   * and the only failure that is tested is that of a released owner's claim.
   */
  protected Optional<Store> openUnreachableStore() {
    return Optional.empty();
  }

  /** Lost runs, the list, and steps. */
  @Nested
  class Recovery extends StepsContract {
    @Override
    protected Store store() {
      return StoreContract.this.store();
    }
  }

  @Test
  void checkPassesAndCreatesNothing() {
    store().check(id.namespace()).join();
    assertEquals(Optional.empty(), store().find(id).join());
  }

  @Test
  void firstClaimWinsAndLaterOnesSeeIt() {
    Lease owner = claimed(LONG, LONG);
    expect(store().claim(lease(), SECOND).join(), RUNNING, owner, FIRST);
  }

  @Test
  void repeatedClaimKnowsItself() {
    Lease owner = claimed(LONG, LONG);
    expect(store().claim(owner, FIRST).join(), RUNNING, owner, FIRST);
  }

  @Test
  void namespacesKeepRecordsApart() {
    claimed(LONG, LONG);
    var other = new Lease(new RecordId("other", id.reference()), 7, LONG, LONG);
    expect(store().claim(other, SECOND).join(), RUNNING, other, SECOND);
  }

  @Test
  void findCreatesNothing() {
    assertEquals(Optional.empty(), store().find(id).join());
    claimed(LONG, LONG);
  }

  @Test
  void completedRecordKeepsAnyBytes() {
    for (int size : new int[] {0, 1, 300, 1 << 20}) {
      var data = new byte[size];
      new Random(size).nextBytes(data);
      var owner = new Lease(newId(), Long.MIN_VALUE + size, LONG, LONG);
      store().claim(owner, FIRST).join();
      assertTrue(store().complete(owner, data).join());
      expect(
          store().claim(new Lease(owner.id(), 1, LONG, LONG), FIRST).join(),
          COMPLETED,
          owner,
          data);
    }
  }

  @Test
  void completedRecordIsFinalEvenForItsOwner() {
    Lease owner = claimed(LONG, LONG);
    assertTrue(store().complete(owner, SECOND).join());
    assertTrue(store().complete(owner, SECOND).join(), "a repeat gives the same answer");
    assertFalse(store().renew(owner).join());
    assertFalse(store().abandon(owner, FIRST, WAITING).join());
    assertFalse(store().takeOver(lease(), owner.owner(), FIRST).join());
    store().release(owner).join();
    expect(found(), COMPLETED, owner, SECOND);
  }

  @Test
  void createMakesOnlyTheFirstRecord() {
    Lease first = lease();
    expect(store().create(first, FIRST).join(), COMPLETED, first, FIRST);
    expect(store().create(first, FIRST).join(), COMPLETED, first, FIRST);
    expect(store().create(lease(), SECOND).join(), COMPLETED, first, FIRST);
    expect(found(), COMPLETED, first, FIRST);
  }

  @Test
  void createLeavesARunningRecordAlone() {
    Lease owner = claimed(LONG, LONG);
    expect(store().create(lease(), SECOND).join(), RUNNING, owner, FIRST);
    expect(found(), RUNNING, owner, FIRST);
  }

  @Test
  void strangerChangesNothing() {
    Lease owner = claimed(LONG, LONG);
    Lease stranger = lease();
    assertFalse(store().renew(stranger).join());
    assertFalse(store().complete(stranger, SECOND).join());
    assertFalse(store().abandon(stranger, SECOND, WAITING).join());
    assertFalse(store().takeOver(stranger, owner.owner(), SECOND).join());
    store().release(stranger).join();
    expect(found(), RUNNING, owner, FIRST);
  }

  @Test
  void repeatedReleaseSparesTheNextOwner() {
    Lease first = claimed(LONG, LONG);
    store().release(first).join();
    Lease second = claimed(LONG, LONG);
    store().release(first).join();
    expect(found(), RUNNING, second, FIRST);
  }

  @Test
  void claimThatLandsAfterItsReleaseIsRefused() {
    Lease late = lease();
    store().release(late).join();
    store().release(claimed(LONG, LONG)).join();
    expectRefused(late);
  }

  @Test
  void releaseIsRememberedWhileAnotherHasTheRecord() {
    Lease other = claimed(LONG, LONG);
    Lease late = lease();
    store().release(late).join();
    store().release(other).join();
    expectRefused(late);
  }

  @Test
  void abandonedRecordLapsesAtOnceAndNoLateRenewalRevivesIt() {
    Lease owner = claimed(LONG, LONG);
    assertTrue(store().abandon(owner, SECOND, WAITING).join());
    assertTrue(store().abandon(owner, SECOND, WAITING).join(), "a repeat gives the same answer");
    assertFalse(store().renew(owner).join());
    expect(found(), LAPSED, owner, SECOND);
  }

  @Test
  void takeOverShutsTheOldOwnerOut() {
    Lease old = lapsed();
    Lease next = lease();
    assertFalse(store().takeOver(next, old.owner() + 1, SECOND).join(), "it names one owner");
    assertTrue(store().takeOver(next, old.owner(), SECOND).join());
    assertTrue(
        store().takeOver(next, old.owner(), SECOND).join(), "a repeat gives the same answer");
    assertFalse(store().renew(old).join());
    assertFalse(store().complete(old, FIRST).join());
    assertFalse(store().abandon(old, FIRST, WAITING).join());
    store().release(old).join();
    expect(found(), RUNNING, next, SECOND);
  }

  @Test
  void onlyCompletionCreatesLostRecordAgain() {
    Lease owner = lease();
    assertFalse(store().renew(owner).join());
    assertFalse(store().abandon(owner, FIRST, WAITING).join());
    assertFalse(store().takeOver(owner, 1, FIRST).join());
    assertTrue(store().complete(owner, SECOND).join());
    expect(found(), COMPLETED, owner, SECOND);
  }

  @Test
  void forgetSparesRunningAndForeignRecords() {
    Lease owner = claimed(LONG, LONG);
    assertFalse(store().forget(id, owner.owner()).join());
    store().complete(owner, SECOND).join();
    assertFalse(store().forget(id, owner.owner() + 1).join());
    assertTrue(store().forget(id, owner.owner()).join());
    assertTrue(store().forget(id, owner.owner()).join(), "a repeat gives the same answer");
    assertTrue(store().forget(id, lapsed().owner()).join());
  }

  @Test
  void referencesThatDifferInCaseAndOwnersThatDifferInOneBitAreDistinct() {
    String rest = id.reference().substring(1);
    var lower = new Lease(new RecordId("contract", "a" + rest), Long.MAX_VALUE, LONG, LONG);
    var upper = new Lease(new RecordId("contract", "A" + rest), Long.MAX_VALUE - 1, LONG, LONG);
    store().claim(lower, FIRST).join();
    expect(store().claim(upper, SECOND).join(), RUNNING, upper, SECOND);
    assertFalse(store().renew(new Lease(lower.id(), upper.owner(), LONG, LONG)).join());
    assertFalse(store().renew(new Lease(lower.id(), -1, LONG, LONG)).join());
  }

  @Test
  void claimThatIsRepeatedAfterTheEndChangesNothing() {
    Lease owner = claimed(LONG, LONG);
    store().abandon(owner, SECOND, WAITING).join();
    expect(store().claim(owner, FIRST).join(), LAPSED, owner, SECOND);
    assertTrue(store().complete(owner, SECOND).join(), "an abandoned record may be completed");
    expect(store().claim(owner, FIRST).join(), COMPLETED, owner, SECOND);
  }

  @Test
  void releaseRemovesLapsedRecordAndShutsItsOwnerOut() {
    Lease owner = lapsed();
    store().release(owner).join();
    assertEquals(Optional.empty(), store().find(id).join());
    assertFalse(store().renew(owner).join());
    assertFalse(store().abandon(owner, SECOND, WAITING).join());
    expectRefused(owner);
  }

  @Test
  void strangerChangesNothingOfCompletedRecord() {
    Lease owner = claimed(LONG, LONG);
    store().complete(owner, SECOND).join();
    assertFalse(store().complete(lease(), FIRST).join());
    store().release(lease()).join();
    expect(found(), COMPLETED, owner, SECOND);
  }

  @Test
  void hugeResultIsKeptWholeOrRefusedAsFull() {
    Lease owner = claimed(LONG, LONG);
    if (completeUnlessFull(store(), owner, HUGE)) {
      assertTrue(store().forget(id, owner.owner()).join());
    } else {
      assertTrue(store().complete(owner, SECOND).join(), "a small result must still fit");
    }
  }

  @Test
  void fullStoreSaysSoAndEvictsNothing() {
    Optional<Store> own = openStoreWithLittleRoom();
    List<Lease> kept = new ArrayList<>();
    Store store = own.orElseGet(this::store);
    try {
      // Claimed beforehand, since a full store may refuse claims too.
      List<Lease> running = new ArrayList<>();
      for (int i = 0; i < (own.isPresent() ? HUGE / PIECE : 4); i++) {
        running.add(new Lease(newId(), i, LONG, LONG));
        store.claim(running.get(i), FIRST).join();
      }
      for (Lease owner : running) {
        if (completeUnlessFull(store, owner, PIECE)) {
          kept.add(owner);
        }
      }
      assertTrue(
          own.isEmpty() || kept.size() < running.size() || refusesClaimAsFull(store),
          "it took 20MB, and is not full");
      assertFalse(kept.isEmpty(), "it had no room at all");
      for (Lease owner : kept) {
        var duplicate = new Lease(owner.id(), -1, LONG, LONG);
        expect(store.claim(duplicate, FIRST).join(), COMPLETED, owner, noise(PIECE));
      }
    } finally {
      own.ifPresent(Store::close);
    }
  }

  @Test
  void failureComesThroughTheFutureAsStoreException() {
    Lease late = lease();
    store().release(late).join();
    assertNotEquals(null, failureOf(store().claim(late, FIRST)));

    openUnreachableStore()
        .ifPresent(
            unreachable -> {
              try (unreachable) {
                Map<String, CompletableFuture<?>> replies = new LinkedHashMap<>();
                everyCall(unreachable).forEach((name, call) -> replies.put(name, call.get()));
                expectNoAnswers(replies);
              }
            });
  }

  /** A full store may finish the runs that it has admitted, and refuse only new ones. */
  private boolean refusesClaimAsFull(Store store) {
    StoreException failure = failureOf(store.claim(new Lease(newId(), 1, LONG, LONG), FIRST));
    return failure != null && failure.kind() == StoreException.Kind.FULL;
  }

  /** A store need not give up by itself, as its callers do. */
  private static void expectNoAnswers(Map<String, CompletableFuture<?>> replies) {
    var silence = new StoreException(StoreException.Kind.UNSURE, "no answer");
    CompletableFuture.delayedExecutor(1, SECONDS)
        .execute(() -> replies.values().forEach(reply -> reply.completeExceptionally(silence)));
    replies.forEach(
        (call, reply) ->
            assertNotEquals(null, failureOf(reply), call + " has answered without its server"));
  }

  /** Completes a running record, and checks that it has all of the result or is as it was. */
  private static boolean completeUnlessFull(Store store, Lease owner, int size) {
    byte[] result = noise(size);
    CompletableFuture<Boolean> reply = store.complete(owner, result);
    StoreException failure = failureOf(reply);
    StoredRecord after = store.find(owner.id()).join().orElseThrow();
    if (failure == null) {
      assertTrue(reply.join(), "a result that does not fit is a failure, and not false");
      expect(after, COMPLETED, owner, result);
    } else {
      assertEquals(StoreException.Kind.FULL, failure.kind(), failure.getMessage());
      expect(after, RUNNING, owner, FIRST);
    }
    return failure == null;
  }

  private static byte[] noise(int size) {
    var data = new byte[size];
    new Random(size).nextBytes(data);
    return data;
  }
}

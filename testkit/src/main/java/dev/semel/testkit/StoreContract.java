package dev.semel.testkit;

import static dev.semel.store.StoredRecord.State.COMPLETED;
import static dev.semel.store.StoredRecord.State.LAPSED;
import static dev.semel.store.StoredRecord.State.RUNNING;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * What every {@link Store} must do, as JUnit Jupiter tests. Extend it and supply the store.
 *
 * <p>Each test uses records of its own, so all may share one store and one server.
 */
@Timeout(60)
public abstract class StoreContract {
  private static final Duration LONG = Duration.ofMinutes(5);
  private static final Duration SHORT = Duration.ofMillis(100);
  private static final byte[] FIRST = {0, 1, -1};
  private static final byte[] SECOND = {2, 0};
  private static final int ROUNDS = 50;

  private final SecureRandom random = new SecureRandom();
  private final RecordId id = newId();

  /** For subclasses. */
  protected StoreContract() {}

  /** The store under test: the same one on every call within a test. The subclass closes it. */
  protected abstract Store store();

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
    assertFalse(store().abandon(owner, FIRST).join());
    assertFalse(store().takeOver(lease(), owner.owner(), FIRST).join());
    store().release(owner).join();
    expect(found(), COMPLETED, owner, SECOND);
  }

  @Test
  void strangerChangesNothing() {
    Lease owner = claimed(LONG, LONG);
    Lease stranger = lease();
    assertFalse(store().renew(stranger).join());
    assertFalse(store().complete(stranger, SECOND).join());
    assertFalse(store().abandon(stranger, SECOND).join());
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
  void silentOwnerLapsesAndTheRecordStays() {
    Lease owner = lapsed();
    expect(store().claim(lease(), SECOND).join(), LAPSED, owner, FIRST);
  }

  @Test
  void ownerThatWakesMayRenew() {
    Lease owner = lapsed();
    assertTrue(store().renew(new Lease(id, owner.owner(), LONG, LONG)).join());
    expect(found(), RUNNING, owner, FIRST);
    assertFalse(store().takeOver(lease(), owner.owner(), SECOND).join());
  }

  @Test
  void ownerThatWakesMayComplete() {
    Lease owner = lapsed();
    assertTrue(store().complete(owner, SECOND).join());
    expect(found(), COMPLETED, owner, SECOND);
  }

  @Test
  void abandonedRecordLapsesAtOnceAndNoLateRenewalRevivesIt() {
    Lease owner = claimed(LONG, LONG);
    assertTrue(store().abandon(owner, SECOND).join());
    assertTrue(store().abandon(owner, SECOND).join(), "a repeat gives the same answer");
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
    assertFalse(store().abandon(old, FIRST).join());
    store().release(old).join();
    expect(found(), RUNNING, next, SECOND);
  }

  @Test
  void onlyCompletionCreatesLostRecordAgain() {
    Lease owner = lease();
    assertFalse(store().renew(owner).join());
    assertFalse(store().abandon(owner, FIRST).join());
    assertFalse(store().takeOver(owner, 1, FIRST).join());
    assertTrue(store().complete(owner, SECOND).join());
    expect(found(), COMPLETED, owner, SECOND);
  }

  @Test
  void completedRecordExpiresAfterItsRetention() {
    assertTrue(store().complete(claimed(LONG, SHORT), SECOND).join());
    awaitUntil(() -> store().find(id).join().isEmpty());
    claimed(LONG, LONG);
  }

  @Test
  void lapsedRecordExpiresAfterItsRetention() {
    store().claim(new Lease(id, 1, SHORT, SHORT), FIRST).join();
    awaitUntil(() -> store().find(id).join().isEmpty());
    claimed(LONG, LONG);
  }

  @Test
  void recordWithNoRetentionVanishesWithItsLease() {
    Lease lock = claimed(SHORT, Duration.ZERO);
    awaitUntil(() -> store().find(id).join().isEmpty());

    assertFalse(store().renew(lock).join());
    assertTrue(store().renew(claimed(LONG, Duration.ZERO)).join());
  }

  @Test
  void runningRecordOutlivesShorterRetention() {
    Lease owner = claimed(LONG, SHORT);
    var clock = new Lease(newId(), 1, SHORT, SHORT);
    store().claim(clock, FIRST).join();
    awaitUntil(() -> store().find(clock.id()).join().isEmpty());
    expect(found(), RUNNING, owner, FIRST);
  }

  @Test
  void recordKeepsItsOwnLeaseWhateverOthersAskFor() {
    Lease owner = claimed(LONG, SHORT);
    expect(
        store().claim(new Lease(id, 1, SHORT, Duration.ofDays(400)), SECOND).join(),
        RUNNING,
        owner,
        FIRST);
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
      store().abandon(old, FIRST).join();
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

  private void expectRefused(Lease late) {
    Throwable refusal =
        assertThrows(CompletionException.class, () -> store().claim(late, FIRST).join()).getCause();
    assertTrue(refusal instanceof StoreException, "it must fail with a StoreException");
    assertFalse(store().complete(late, SECOND).join());
    claimed(LONG, LONG);
  }

  private Lease lease() {
    return new Lease(id, random.nextLong(), LONG, LONG);
  }

  private Lease claimed(Duration duration, Duration retention) {
    var lease = new Lease(id, random.nextLong(), duration, retention);
    assertEquals(lease.owner(), store().claim(lease, FIRST).join().owner(), "the key must be free");
    return lease;
  }

  private Lease lapsed() {
    Lease owner = claimed(SHORT, LONG);
    awaitUntil(() -> found().state() == LAPSED);
    return owner;
  }

  private StoredRecord found() {
    return store().find(id).join().orElseThrow();
  }

  private RecordId newId() {
    var digest = new byte[32];
    random.nextBytes(digest);
    return new RecordId("contract", Base64.getUrlEncoder().withoutPadding().encodeToString(digest));
  }

  private static void expect(
      StoredRecord record, StoredRecord.State state, Lease owner, byte[] data) {
    assertEquals(state, record.state());
    assertEquals(owner.owner(), record.owner());
    assertArrayEquals(data, record.data());
  }

  private static void awaitUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertFalse(Thread.currentThread().isInterrupted(), "the time ran out");
      LockSupport.parkNanos(SHORT.toNanos() / 10);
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

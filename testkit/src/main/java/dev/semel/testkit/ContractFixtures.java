package dev.semel.testkit;

import static dev.semel.store.StoredRecord.State.LAPSED;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.semel.store.Lease;
import dev.semel.store.Listing;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The records that the contracts work on. */
abstract class ContractFixtures {
  static final Duration LONG = Duration.ofMinutes(5);
  static final Duration SHORT = Duration.ofMillis(100);
  static final byte[] FIRST = {0, 1, -1};
  static final byte[] SECOND = {2, 0};
  static final Listing WAITING = RecoveryFixtures.WAITING;

  final SecureRandom random = new SecureRandom();
  final RecordId id = newId();

  /** The store under test. */
  protected abstract Store store();

  void expectRefused(Lease late) {
    Throwable refusal =
        assertThrows(CompletionException.class, () -> store().claim(late, FIRST).join()).getCause();
    assertTrue(refusal instanceof StoreException, "it must fail with a StoreException");
    assertFalse(store().complete(late, SECOND).join());
    claimed(LONG, LONG);
  }

  Lease lease() {
    return new Lease(id, random.nextLong(), LONG, LONG);
  }

  Lease claimed(Duration duration, Duration retention) {
    var lease = new Lease(id, random.nextLong(), duration, retention);
    assertEquals(lease.owner(), store().claim(lease, FIRST).join().owner(), "the key must be free");
    return lease;
  }

  Lease lapsed() {
    Lease owner = claimed(SHORT, LONG);
    awaitUntil(() -> found().state() == LAPSED);
    return owner;
  }

  StoredRecord found() {
    return store().find(id).join().orElseThrow();
  }

  RecordId newId() {
    var digest = new byte[32];
    random.nextBytes(digest);
    return new RecordId("contract", Base64.getUrlEncoder().withoutPadding().encodeToString(digest));
  }

  static void expect(StoredRecord record, StoredRecord.State state, Lease owner, byte[] data) {
    assertEquals(state, record.state());
    assertEquals(owner.owner(), record.owner());
    assertArrayEquals(data, record.data());
  }

  static void awaitUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertFalse(Thread.currentThread().isInterrupted(), "the time ran out");
      LockSupport.parkNanos(SHORT.toNanos() / 10);
    }
  }

  /** Returns once the store's own clock has moved on by that much, twice. */
  void outwait(Duration time) {
    var clock = new Lease(newId(), 1, time, time);
    store().claim(clock, FIRST).join();
    awaitUntil(() -> store().find(clock.id()).join().isEmpty());
  }
}

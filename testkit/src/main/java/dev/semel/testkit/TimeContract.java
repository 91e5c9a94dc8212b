package dev.semel.testkit;

import static dev.semel.store.StoredRecord.State.COMPLETED;
import static dev.semel.store.StoredRecord.State.LAPSED;
import static dev.semel.store.StoredRecord.State.RUNNING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.semel.store.Lease;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** The part of {@link StoreContract} on leases and retention. */
abstract class TimeContract extends ContractFixtures {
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
    outwait(SHORT);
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
  void renewalKeepsTheRecordPastItsFirstExpiry() {
    long start = System.nanoTime();
    Lease owner = claimed(SHORT, SHORT);
    for (long last = start; last - start < 4 * SHORT.toNanos(); ) {
      long sent = System.nanoTime();
      if (!store().renew(owner).join()) {
        assertTrue(System.nanoTime() - last > SHORT.toNanos(), "it went though it was renewed");
        return;
      }
      last = sent;
      LockSupport.parkNanos(SHORT.toNanos() / 10);
    }
  }

  @Test
  void renewedLeaseLapsesAgain() {
    assertTrue(store().renew(lapsed()).join());
    awaitUntil(() -> found().state() == LAPSED);
  }

  @Test
  void newOwnerHasItsOwnLease() {
    Lease old = claimed(LONG, LONG);
    store().abandon(old, FIRST, WAITING).join();
    var next = new Lease(id, old.owner() + 1, SHORT, LONG);
    assertTrue(store().takeOver(next, old.owner(), SECOND).join());
    awaitUntil(() -> found().state() == LAPSED);
    expect(found(), LAPSED, next, SECOND);
  }

  @Test
  void retentionStartsWhenTheRunEnds() {
    Duration retention = SHORT.multipliedBy(3);
    var completed = new Lease(newId(), 1, LONG, retention);
    var abandoned = new Lease(newId(), 1, LONG, retention);
    store().claim(completed, FIRST).join();
    store().claim(abandoned, FIRST).join();
    outwait(SHORT.multipliedBy(2));

    long start = System.nanoTime();
    assertTrue(store().complete(completed, SECOND).join());
    assertTrue(store().abandon(abandoned, SECOND, WAITING).join());
    for (Lease ended : List.of(completed, abandoned)) {
      boolean kept = store().find(ended.id()).join().isPresent();
      assertTrue(kept || System.nanoTime() - start > retention.toNanos() / 2, "it went too soon");
    }
    awaitUntil(() -> store().find(abandoned.id()).join().isEmpty());
  }

  @Test
  void retentionMayBeYearsAndOutlastsTheLease() {
    Lease owner = claimed(SHORT, Duration.ofDays(3650));
    assertTrue(store().complete(owner, SECOND).join());
    outwait(SHORT);
    expect(found(), COMPLETED, owner, SECOND);
  }

  @Test
  void duplicatesKeepNeitherLeaseNorRecordAlive() {
    Lease owner = claimed(SHORT, LONG);
    awaitUntil(() -> store().claim(lease(), SECOND).join().state() == LAPSED);
    expect(found(), LAPSED, owner, FIRST);

    var brief = new Lease(newId(), 1, LONG, SHORT);
    store().claim(brief, FIRST).join();
    store().complete(brief, SECOND).join();
    awaitUntil(
        () -> store().claim(new Lease(brief.id(), 2, LONG, LONG), FIRST).join().owner() == 2);
  }

  @Test
  void expiredRecordIsAbsentForEveryCall() {
    Lease owner = claimed(SHORT, SHORT);
    outwait(SHORT.multipliedBy(2));
    assertFalse(store().renew(owner).join());
    assertFalse(store().abandon(owner, SECOND, WAITING).join());
    assertFalse(store().takeOver(lease(), owner.owner(), SECOND).join());
    assertTrue(store().forget(id, owner.owner() + 1).join());
    assertEquals(Optional.empty(), store().find(id).join());
  }

  @Test
  void releaseIsRememberedBeyondLeaseAndRetention() {
    var late = new Lease(id, random.nextLong(), SHORT, SHORT);
    store().release(late).join();
    outwait(SHORT.multipliedBy(2));
    expectRefused(late);
  }
}

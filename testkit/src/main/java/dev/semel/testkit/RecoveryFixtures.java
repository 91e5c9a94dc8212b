package dev.semel.testkit;

import static dev.semel.store.StoredRecord.State.LAPSED;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.semel.store.Lease;
import dev.semel.store.ListTotals;
import dev.semel.store.Listing;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The runs that the contracts work on. Each test has a namespace of its own. */
abstract class RecoveryFixtures {
  static final Duration LONG = Duration.ofHours(2);
  static final Duration SHORT = Duration.ofMillis(50);
  static final byte[] FIRST = {0, 1, -1};
  static final byte[] SECOND = {2, 0};
  static final Instant START = Instant.parse("2024-05-06T07:08:09.123Z");
  static final String QUEUE = "queue-_0";
  static final Listing WAITING = new Listing(START, null, Duration.ZERO);
  static final Listing DUE = new Listing(START, QUEUE, Duration.ZERO);
  static final int ALL = 1000;

  final SecureRandom random = new SecureRandom();
  final String namespace = "runs." + Long.toHexString(random.nextLong());

  /** The store under test: the same one on every call within a test. The subclass closes it. */
  protected abstract Store store();

  Lease lease(Duration duration, Duration retention) {
    var digest = new byte[32];
    random.nextBytes(digest);
    String reference = Base64.getUrlEncoder().withoutPadding().encodeToString(digest);
    return new Lease(new RecordId(namespace, reference), random.nextLong(), duration, retention);
  }

  /** Another owner's lease on the same record. */
  Lease rival(Lease lease) {
    return new Lease(lease.id(), random.nextLong(), LONG, LONG);
  }

  static Lease with(Lease lease, Duration duration, Duration retention) {
    return new Lease(lease.id(), lease.owner(), duration, retention);
  }

  Lease claim(Lease lease, boolean resumable) {
    StoredRecord found = store().claim(lease, lease.retention(), resumable, FIRST).join();
    assertEquals(lease.owner(), found.owner(), "the key must be free");
    return lease;
  }

  Lease running() {
    return claim(lease(LONG, LONG), false);
  }

  Lease lapsed() {
    Lease owner = claim(lease(SHORT, LONG), false);
    awaitLapse(owner);
    return owner;
  }

  Lease abandoned(Listing listing) {
    Lease owner = running();
    assertTrue(store().abandon(owner, FIRST, listing).join());
    return owner;
  }

  Lease inDoubt(Listing listing) {
    Lease owner = running();
    assertTrue(store().completeInDoubt(owner, FIRST, listing).join());
    return owner;
  }

  boolean enlist(Lease lease, Listing listing) {
    return store().enlist(lease.id(), lease.owner(), listing).join();
  }

  StoredRecord found(Lease lease) {
    return store().find(lease.id()).join().orElseThrow();
  }

  List<UnsettledRun> lost() {
    return store().lost(namespace, ALL).join();
  }

  List<UnsettledRun> due() {
    return store().due(namespace, Set.of(QUEUE), ALL).join();
  }

  List<UnsettledRun> listed() {
    return store().page(namespace, null, ALL).join();
  }

  ListTotals totals() {
    return store().totals(namespace).join();
  }

  UnsettledRun awaitLost(Lease lease) {
    while (true) {
      for (UnsettledRun run : lost()) {
        if (run.id().equals(lease.id()) && run.record().owner() == lease.owner()) {
          return run;
        }
      }
      pause();
    }
  }

  /** Loses one more run, and expects no other to be lost by the time that the store finds it. */
  void expectNothingLost() {
    Lease witness = claim(lease(SHORT, LONG), false);
    awaitUntil(
        () -> {
          List<UnsettledRun> lost = lost();
          lost.forEach(run -> assertEquals(witness.id(), run.id(), "it is not lost"));
          return !lost.isEmpty();
        });
    assertTrue(store().complete(witness, SECOND).join());
  }

  void expectListed(Lease... leases) {
    assertEquals(ids(leases), ids(listed()));
    assertEquals(leases.length, totals().count());
  }

  void awaitLapse(Lease lease) {
    awaitUntil(() -> found(lease).state() == LAPSED);
  }

  void awaitExpiry(Lease lease) {
    awaitUntil(() -> store().find(lease.id()).join().isEmpty());
  }

  static List<RecordId> ids(List<UnsettledRun> runs) {
    return runs.stream().map(UnsettledRun::id).toList();
  }

  static List<RecordId> ids(Lease... leases) {
    return List.of(leases).stream().map(Lease::id).toList();
  }

  static void expect(StoredRecord record, StoredRecord.State state, Lease owner, byte[] data) {
    assertEquals(state, record.state());
    assertEquals(owner.owner(), record.owner());
    assertArrayEquals(data, record.data());
  }

  static void awaitUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      pause();
    }
  }

  private static void pause() {
    assertFalse(Thread.currentThread().isInterrupted(), "the time ran out");
    LockSupport.parkNanos(SHORT.toNanos() / 5);
  }
}

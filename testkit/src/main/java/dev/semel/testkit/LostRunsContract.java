package dev.semel.testkit;

import static dev.semel.store.StoredRecord.State.COMPLETED;
import static dev.semel.store.StoredRecord.State.LAPSED;
import static dev.semel.store.StoredRecord.State.RUNNING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.semel.store.Lease;
import dev.semel.store.Listing;
import dev.semel.store.RecordId;
import dev.semel.store.UnsettledRun;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The part of {@link StoreContract} on claiming runs and finding the lost ones. */
abstract class LostRunsContract extends RecoveryFixtures {
  @Test
  void runIsClaimedLikeAnyRecord() {
    for (boolean resumable : List.of(false, true)) {
      Lease owner = claim(lease(LONG, LONG), resumable);
      expect(store().claim(owner, LONG, resumable, FIRST).join(), RUNNING, owner, FIRST);
      expect(store().claim(rival(owner), LONG, resumable, SECOND).join(), RUNNING, owner, FIRST);
      expect(store().claim(rival(owner), SECOND).join(), RUNNING, owner, FIRST);

      assertTrue(store().complete(owner, SECOND).join());
      expect(store().claim(rival(owner), LONG, resumable, FIRST).join(), COMPLETED, owner, SECOND);
    }
    expectListed();
  }

  @Test
  void lateClaimIsRefusedEvenAfterAnotherRunsBriefResultHasExpired() {
    Lease late = lease(LONG, LONG);
    store().release(late).join();
    Lease other = rival(late);
    assertEquals(other.owner(), store().claim(other, SHORT, false, FIRST).join().owner());
    assertTrue(store().complete(with(other, LONG, SHORT), SECOND).join());
    awaitExpiry(other);

    assertThrows(CompletionException.class, () -> store().claim(late, SHORT, false, FIRST).join());
  }

  @Test
  void lapsedRunIsLostUntilItIsEnlisted() {
    Lease owner = lapsed();
    expect(awaitLost(owner).record(), LAPSED, owner, FIRST);
    awaitLost(owner);
    expectListed();

    assertTrue(enlist(owner, WAITING));
    assertFalse(enlist(owner, WAITING), "only one call ends its being lost");
    expectNothingLost();
    expectListed(owner);
  }

  @Test
  void exactlyOneOfManyCallsEnlistsIt() {
    Lease owner = lapsed();
    awaitLost(owner);
    List<CompletableFuture<Boolean>> calls =
        Stream.generate(() -> store().enlist(owner.id(), owner.owner(), WAITING)).limit(8).toList();
    assertEquals(1, calls.stream().filter(CompletableFuture::join).count());
    expectListed(owner);
  }

  @Test
  void runsThatGoOnOrHaveEndedAreNotLost() {
    running();
    assertTrue(store().complete(claim(lease(SHORT, LONG), false), SECOND).join());
    store().release(claim(lease(SHORT, LONG), false)).join();
    assertTrue(store().renew(with(claim(lease(SHORT, LONG), true), LONG, LONG)).join());
    Lease forgotten = lapsed();
    assertTrue(store().forget(forgotten.id(), forgotten.owner()).join());

    expectNothingLost();
    expectListed();
  }

  @Test
  void duplicatesNeitherLoseNorHideARun() {
    Lease alive = running();
    store().claim(with(rival(alive), SHORT, LONG), LONG, false, SECOND).join();
    expectNothingLost();

    Lease dead = claim(lease(SHORT, LONG), false);
    Lease duplicate = rival(dead);
    store().claim(duplicate, LONG, false, SECOND).join();
    store().release(duplicate).join();
    assertFalse(store().complete(duplicate, SECOND).join());
    expect(awaitLost(dead).record(), LAPSED, dead, FIRST);
  }

  @Test
  void runIsLostWhenItsRenewedLeaseEnds() {
    Lease owner = claim(lease(SHORT, LONG), false);
    assertTrue(store().renew(with(owner, Duration.ofMillis(400), LONG)).join());
    expect(awaitLost(owner).record(), LAPSED, owner, FIRST);
  }

  @Test
  void ownerThatWakesIsNoLongerLost() {
    Lease owner = lapsed();
    awaitLost(owner);
    assertTrue(store().renew(with(owner, LONG, LONG)).join());
    assertFalse(enlist(owner, WAITING));
    expectNothingLost();
    expectListed();
  }

  @Test
  void runThatWasTakenOverIsLostUnderItsNewOwner() {
    Lease first = lapsed();
    Lease second = with(rival(first), SHORT, LONG);
    assertTrue(store().takeOver(second, first.owner(), SECOND).join());

    expect(awaitLost(second).record(), LAPSED, second, SECOND);
    assertEquals(ids(second), ids(lost()));
    assertFalse(enlist(first, WAITING));
    assertTrue(enlist(second, WAITING));
  }

  @Test
  void listedRunIsLostAgainUnderEachNewOwnerAndKeepsItsStart() {
    Lease first = abandoned(DUE);
    Lease second = with(rival(first), SHORT, LONG);
    assertTrue(store().takeOver(second, first.owner(), SECOND).join());

    awaitLost(second);
    assertEquals(List.of(), due(), "a take-over ends the follow-up");
    assertTrue(enlist(second, new Listing(START.plusSeconds(9), QUEUE, Duration.ZERO)));
    expectListed(second);
    assertEquals(START, listed().get(0).startedAt());
    awaitUntil(() -> ids(due()).equals(ids(second)));
  }

  @Test
  void lossIsReportedOnceAfterTheRecordHasExpired() {
    Lease owner = claim(lease(SHORT, SHORT), false);
    awaitExpiry(owner);

    expect(awaitLost(owner).record(), LAPSED, owner, FIRST);
    assertTrue(enlist(owner, WAITING));
    assertFalse(enlist(owner, WAITING));
    expectNothingLost();
    expectListed();
  }

  @Test
  void briefRunsThatEndedAreNotLostAfterTheyHaveExpired() {
    Lease completed = claim(lease(SHORT, SHORT), false);
    assertTrue(store().complete(completed, SECOND).join());
    store().release(claim(lease(SHORT, SHORT), false)).join();
    Lease briefResult = lease(SHORT, LONG);
    store().claim(briefResult, SHORT, false, FIRST).join();
    assertTrue(store().complete(with(briefResult, SHORT, SHORT), SECOND).join());
    Lease reported = claim(lease(LONG, SHORT), false);
    assertTrue(store().abandon(reported, SECOND, WAITING).join());
    List.of(completed, briefResult, reported).forEach(this::awaitExpiry);

    expectNothingLost();
  }

  @Test
  void keyThatIsClaimedAgainCanBeLostAgain() {
    Lease first = abandoned(WAITING);
    assertTrue(store().forget(first.id(), first.owner()).join());
    Lease second = claim(with(rival(first), SHORT, LONG), false);

    awaitLost(second);
    assertTrue(enlist(second, new Listing(START.plusSeconds(9), null, Duration.ZERO)));
    expectListed(second);
    assertEquals(START.plusSeconds(9), listed().get(0).startedAt());
  }

  @Test
  void lockIsNeverLost() {
    Lease lock = lease(SHORT, Duration.ZERO);
    store().claim(lock, FIRST).join();
    awaitExpiry(lock);
    expectNothingLost();
  }

  @Test
  void runWhoseStartIsNotKnownIsListedFromTheEndOfItsLease() {
    Lease owner = lease(SHORT, LONG);
    store().claim(owner, FIRST).join();
    awaitLapse(owner);

    expect(awaitLost(owner).record(), LAPSED, owner, FIRST);
    assertTrue(enlist(owner, new Listing(null, null, Duration.ZERO)));
    expectNothingLost();
    expectListed(owner);
    assertTrue(START.isBefore(listed().get(0).startedAt()), "it starts where its lease ended");
  }

  @Test
  void manyLostRunsComeInPortions() {
    Set<RecordId> left = new HashSet<>();
    for (int i = 0; i < 30; i++) {
      left.add(claim(lease(SHORT, LONG), false).id());
    }
    awaitUntil(
        () -> {
          List<UnsettledRun> portion = store().lost(namespace, 7).join();
          assertTrue(portion.size() <= 7);
          for (UnsettledRun run : portion) {
            assertTrue(left.remove(run.id()), "it came twice");
            assertTrue(store().enlist(run.id(), run.record().owner(), WAITING).join());
          }
          return left.isEmpty();
        });
    assertEquals(30, totals().count());
  }

  @Test
  void namespacesKeepRunsApart() {
    abandoned(DUE);
    awaitLost(lapsed());
    for (String other : List.of(namespace + ":x", namespace.substring(0, 9))) {
      assertEquals(List.of(), store().lost(other, ALL).join());
      assertEquals(List.of(), store().due(other, Set.of(QUEUE), ALL).join());
      assertEquals(List.of(), store().page(other, null, ALL).join());
      assertEquals(0, store().totals(other).join().count());
    }
  }
}

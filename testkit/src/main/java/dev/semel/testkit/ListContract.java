package dev.semel.testkit;

import static dev.semel.store.StoredRecord.State.COMPLETED;
import static dev.semel.store.StoredRecord.State.LAPSED;
import static dev.semel.store.StoredRecord.State.RUNNING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.semel.store.Lease;
import dev.semel.store.ListPosition;
import dev.semel.store.ListTotals;
import dev.semel.store.Listing;
import dev.semel.store.UnsettledRun;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The part of {@link StoreContract} on the list of unsettled runs, and their follow-ups. */
abstract class ListContract extends LostRunsContract {
  @Test
  void listsHaveTheHeadOfALargeRecord() {
    var large = new byte[100_000];
    random.nextBytes(large);
    byte[] head = Arrays.copyOf(large, UnsettledRun.HEAD);
    Lease owner = lease(SHORT, LONG);
    store().claim(owner, large).join();

    expect(awaitLost(owner).record(), LAPSED, owner, head);
    assertTrue(enlist(owner, DUE));
    expect(due().get(0).record(), LAPSED, owner, head);
    expect(listed().get(0).record(), LAPSED, owner, head);
    expect(found(owner), LAPSED, owner, large);
    for (int offset : new int[] {0, 99_000, 100_000}) {
      byte[] rest = Arrays.copyOfRange(large, offset, large.length);
      expect(store().findFrom(owner.id(), offset).join().orElseThrow(), LAPSED, owner, rest);
    }
    assertTrue(store().findFrom(lease(LONG, LONG).id(), 0).join().isEmpty());
  }

  @Test
  void abandonedRunIsListedAtOnceAndNeverLost() {
    Lease owner = running();
    assertTrue(store().abandon(owner, SECOND, WAITING).join());
    assertTrue(store().abandon(owner, SECOND, WAITING).join(), "a repeat gets the same answer");

    expectListed(owner);
    expect(listed().get(0).record(), LAPSED, owner, SECOND);
    assertEquals(new ListTotals(1, START), totals());
    assertFalse(store().renew(owner).join());
    expectNothingLost();
  }

  @Test
  void resultInDoubtIsReplayedAndListed() {
    Lease owner = running();
    assertTrue(store().completeInDoubt(owner, SECOND, WAITING).join());
    assertTrue(store().completeInDoubt(owner, SECOND, WAITING).join());

    expect(store().claim(rival(owner), LONG, false, FIRST).join(), COMPLETED, owner, SECOND);
    expectNothingLost();
    expectListed(owner);
    expect(listed().get(0).record(), COMPLETED, owner, SECOND);
    assertEquals(START, listed().get(0).startedAt());
  }

  @Test
  void resultInDoubtOutlivesItsFollowUp() {
    Lease owner = inDoubt(new Listing(START, QUEUE, SHORT));
    awaitUntil(() -> !due().isEmpty());
    expectNothingLost();
    expect(due().get(0).record(), COMPLETED, owner, FIRST);
    expectListed(owner);
  }

  @Test
  void onlyTheOwnerListsARun() {
    Lease owner = running();
    assertFalse(store().abandon(rival(owner), SECOND, DUE).join());
    assertFalse(store().completeInDoubt(rival(owner), SECOND, DUE).join());
    assertFalse(enlist(owner, DUE), "it is running");
    assertFalse(enlist(rival(lapsed()), DUE));
    assertFalse(enlist(lease(LONG, LONG), DUE), "there is no such record");
    expect(found(owner), RUNNING, owner, FIRST);

    assertTrue(store().complete(owner, SECOND).join());
    assertFalse(store().abandon(owner, FIRST, DUE).join());
    assertFalse(enlist(owner, DUE), "it is completed");
    expectListed();
    assertEquals(List.of(), due());
  }

  @Test
  void runStaysListedWhileItRunsAgain() {
    Lease first = lapsed();
    awaitLost(first);
    assertTrue(enlist(first, DUE));
    assertTrue(store().renew(with(first, LONG, LONG)).join());
    expectNothingLost();
    expectListed(first);
    assertEquals(List.of(), due(), "it is running");

    assertTrue(store().abandon(first, FIRST, WAITING).join());
    Lease second = rival(first);
    assertTrue(store().takeOver(second, first.owner(), SECOND).join());
    expectNothingLost();
    expectListed(second);
    expect(listed().get(0).record(), RUNNING, second, SECOND);
  }

  @Test
  void runLeavesTheListWhenItIsCompletedForgottenOrReleased() {
    Lease woken = lapsed();
    awaitLost(woken);
    assertTrue(enlist(woken, DUE));
    assertTrue(store().complete(woken, SECOND).join());
    expectListed();

    for (Lease forgotten : List.of(abandoned(DUE), inDoubt(DUE))) {
      assertTrue(store().forget(forgotten.id(), forgotten.owner()).join());
    }
    expectListed();

    Lease resolved = takenOver(abandoned(DUE));
    assertTrue(store().complete(resolved, SECOND).join());
    store().release(takenOver(abandoned(DUE))).join();
    expectListed();
    assertEquals(new ListTotals(0, null), totals());
    assertEquals(List.of(), due());
    expectNothingLost();
  }

  @Test
  void callsThatChangeNothingLeaveItListed() {
    Lease owner = abandoned(DUE);
    assertFalse(store().complete(rival(owner), SECOND).join());
    assertFalse(store().forget(owner.id(), owner.owner() + 1).join());
    assertFalse(store().takeOver(rival(owner), owner.owner() + 1, SECOND).join());
    store().release(rival(owner)).join();

    expectNothingLost();
    expectListed(owner);
    assertEquals(ids(owner), ids(due()));
  }

  @Test
  void expiredRunLeavesTheListAndItsKeyStartsAfresh() {
    Lease brief = claim(lease(LONG, SHORT), false);
    assertTrue(store().abandon(brief, FIRST, DUE).join());
    awaitExpiry(brief);
    claim(rival(brief), false);

    awaitUntil(() -> lost().isEmpty() && totals().count() == 0);
    expectListed();
    assertEquals(List.of(), due());
  }

  @Test
  void pagesGoByStartAndThenByReference() {
    List<ListPosition> expected = new ArrayList<>();
    for (int i = 0; i < 24; i++) {
      Instant start = START.plusMillis(i % 3);
      var listing = new Listing(start.plusNanos(1000L * i), null, Duration.ZERO);
      Lease owner = i % 2 == 0 ? abandoned(listing) : inDoubt(listing);
      expected.add(new ListPosition(start, owner.id().reference()));
    }
    expected.sort(
        Comparator.comparing(ListPosition::startedAt).thenComparing(ListPosition::reference));

    ListPosition after = null;
    for (int from = 0; from < 24; from += 5) {
      List<ListPosition> page =
          store().page(namespace, after, 5).join().stream().map(ListContract::position).toList();
      assertEquals(expected.subList(from, Math.min(from + 5, 24)), page);
      after = page.get(page.size() - 1);
    }
    assertEquals(List.of(), store().page(namespace, after, 5).join());
    assertEquals(new ListTotals(24, START), totals());
  }

  @Test
  void pageGoesOnAfterARunThatHasLeft() {
    Lease older = abandoned(WAITING);
    Lease newer = abandoned(new Listing(START.plusSeconds(1), null, Duration.ZERO));
    ListPosition after = position(listed().get(0));
    assertTrue(store().forget(older.id(), older.owner()).join());

    assertEquals(ids(newer), ids(store().page(namespace, after, 5).join()));
    assertEquals(new ListTotals(1, START.plusSeconds(1)), totals());
  }

  @Test
  void followUpIsDueInItsQueueOnceItsTimeHasCome() {
    abandoned(new Listing(START, QUEUE, LONG));
    abandoned(WAITING);
    abandoned(new Listing(START, "other", Duration.ZERO));
    Lease soon = abandoned(new Listing(START, QUEUE, SHORT));

    awaitUntil(() -> !due().isEmpty());
    assertEquals(ids(soon), ids(due()));
    expect(due().get(0).record(), LAPSED, soon, FIRST);
    assertEquals(List.of(), store().due(namespace, Set.of(), ALL).join());
  }

  @Test
  void eachQueueGivesItsEarliestUpToTheLimit() {
    List<Lease> owners = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      owners.add(abandoned(new Listing(START.minusSeconds(i), QUEUE, SHORT.multipliedBy(i))));
    }
    Lease other = abandoned(new Listing(START, "other", Duration.ZERO));
    awaitUntil(() -> due().size() == 4);

    assertEquals(
        ids(owners.get(0), owners.get(1)), ids(store().due(namespace, Set.of(QUEUE), 2).join()));
    assertEquals(
        Set.of(owners.get(0).id(), other.id()),
        Set.copyOf(ids(store().due(namespace, Set.of(QUEUE, "other"), 1).join())));
  }

  @Test
  void enlistingAgainReplacesTheFollowUp() {
    for (Lease owner : List.of(abandoned(WAITING), inDoubt(WAITING))) {
      assertFalse(enlist(owner, DUE));
      assertEquals(ids(owner), ids(due()));
      assertFalse(enlist(owner, new Listing(START, QUEUE, LONG)));
      assertEquals(List.of(), due());
      assertFalse(enlist(owner, DUE));
      assertFalse(enlist(owner, new Listing(START.plusSeconds(9), "other", Duration.ZERO)));
      assertEquals(List.of(), due());
    }
    assertEquals(2, store().due(namespace, Set.of("other"), ALL).join().size());
    listed().forEach(run -> assertEquals(START, run.startedAt()));
  }

  @Test
  void reopenedResultRunsUnderItsNewOwnerAndStaysListed() {
    Lease first = inDoubt(DUE);
    Lease second = rival(first);
    assertFalse(store().takeOver(second, first.owner(), SECOND).join());
    assertFalse(store().reopen(second, first.owner() + 1, SECOND).join());
    assertTrue(store().reopen(second, first.owner(), SECOND).join());
    assertTrue(store().reopen(second, first.owner(), SECOND).join());
    assertFalse(store().reopen(rival(first), first.owner(), SECOND).join());
    assertFalse(store().reopen(rival(first), second.owner(), SECOND).join(), "it is running");

    expect(found(second), RUNNING, second, SECOND);
    expectListed(second);
    assertEquals(List.of(), due());
    assertTrue(store().complete(second, FIRST).join());
    expectListed();
  }

  @Test
  void reopenedResultCanBeLost() {
    Lease first = inDoubt(WAITING);
    Lease second = with(rival(first), SHORT, LONG);
    assertTrue(store().reopen(second, first.owner(), SECOND).join());
    expect(awaitLost(second).record(), LAPSED, second, SECOND);
    assertTrue(enlist(second, WAITING));
    expectListed(second);
  }

  @Test
  void rewrittenResultStaysListedWithoutItsFollowUp() {
    Lease owner = inDoubt(DUE);
    assertFalse(store().rewrite(owner.id(), owner.owner() + 1, SECOND).join());
    assertEquals(ids(owner), ids(due()));

    assertTrue(store().rewrite(owner.id(), owner.owner(), SECOND).join());
    assertTrue(store().rewrite(owner.id(), owner.owner(), SECOND).join());
    expect(found(owner), COMPLETED, owner, SECOND);
    assertEquals(List.of(), due());
    expectListed(owner);
  }

  @Test
  void onlyResultsAreRewrittenAndTheyExpireWhenTheyWouldHave() {
    for (Lease other : List.of(running(), lapsed(), lease(LONG, LONG))) {
      assertFalse(store().rewrite(other.id(), other.owner(), SECOND).join());
    }
    Lease kept = running();
    assertTrue(store().complete(kept, FIRST).join());
    assertTrue(store().rewrite(kept.id(), kept.owner(), SECOND).join());
    expect(found(kept), COMPLETED, kept, SECOND);
    expectListed();

    Lease brief = running();
    assertTrue(store().complete(with(brief, LONG, SHORT.multipliedBy(3)), FIRST).join());
    awaitUntil(() -> !store().rewrite(brief.id(), brief.owner(), SECOND).join());
    assertTrue(store().find(brief.id()).join().isEmpty());
  }

  private Lease takenOver(Lease previous) {
    Lease next = rival(previous);
    assertTrue(store().takeOver(next, previous.owner(), SECOND).join());
    return next;
  }

  private static ListPosition position(UnsettledRun run) {
    return new ListPosition(Objects.requireNonNull(run.startedAt()), run.id().reference());
  }
}

package dev.semel.testkit;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.semel.store.Lease;
import dev.semel.store.StepHead;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The part of {@link StoreContract} on the steps of resumable runs. */
abstract class StepsContract extends ListContract {

  @Test
  void stepsKeepAnyBytesInTheOrderOfTheirNumbers() {
    Lease owner = resumable(LONG, LONG);
    expectSteps(owner);
    var large = new byte[1 << 20];
    new Random(1).nextBytes(large);
    assertTrue(append(owner, 10, large));
    assertTrue(append(owner, 0, FIRST));
    assertTrue(append(owner, 2, new byte[0]));
    assertTrue(append(owner, 0, SECOND), "an entry that is there already stays as it is");

    expectSteps(owner, 0, 2, 10);
    assertArrayEquals(FIRST, steps(owner).get(0));
    assertArrayEquals(new byte[0], steps(owner).get(2));
    assertArrayEquals(large, steps(owner).get(10));
    SortedMap<Integer, StepHead> heads = store().stepHeads(owner.id()).join();
    assertEquals(steps(owner).keySet(), heads.keySet());
    steps(owner)
        .forEach(
            (number, entry) -> {
              StepHead head = requireNonNull(heads.get(number));
              assertArrayEquals(StepHead.of(entry).data(), head.data());
              assertEquals(entry.length, head.size());
            });
    expectSteps(resumable(LONG, LONG));
  }

  @Test
  void runHasRoomForThousandsOfEntries() {
    Lease owner = resumable(LONG, LONG);
    for (int from = 0; from < 2000; from += 100) {
      IntStream.range(from, from + 100)
          .mapToObj(number -> store().appendStep(owner, number, FIRST))
          .toList()
          .forEach(appended -> assertTrue(appended.join()));
    }
    assertEquals(2000, steps(owner).size());
    assertTrue(store().complete(owner, SECOND).join());
    expectSteps(owner);
  }

  @Test
  void onlyTheOwnerOfAnOpenRunAddsSteps() {
    assertFalse(append(lease(LONG, LONG), 0, FIRST), "there is no such record");
    Lease owner = resumable(SHORT, LONG);
    assertFalse(append(rival(owner), 0, FIRST));
    awaitLapse(owner);
    assertTrue(append(owner, 1, FIRST), "nobody has taken it over");

    assertTrue(store().abandon(owner, SECOND, WAITING).join());
    assertFalse(append(owner, 2, FIRST));
    expectSteps(owner, 1);
  }

  @Test
  void stepsGoToTheNewOwnerAndFenceTheOldOne() {
    Lease first = resumable(SHORT, LONG);
    assertTrue(append(first, 0, FIRST));
    awaitLapse(first);
    Lease second = rival(first);
    assertTrue(store().takeOver(second, first.owner(), SECOND).join());

    assertFalse(append(first, 0, FIRST));
    assertFalse(append(first, 1, FIRST));
    assertTrue(append(second, 2, SECOND));
    expectSteps(second, 0, 2);

    assertTrue(store().complete(second, SECOND).join());
    assertFalse(append(first, 3, FIRST));
    assertFalse(append(second, 3, FIRST));
    expectSteps(second);
  }

  @Test
  void takeOverSeesEveryStepThatItsPredecessorAdded() {
    Lease first = resumable(SHORT, LONG);
    awaitLapse(first);
    List<CompletableFuture<Boolean>> racing =
        IntStream.range(0, 20).mapToObj(n -> store().appendStep(first, n, FIRST)).toList();
    Lease second = rival(first);
    awaitUntil(() -> store().takeOver(second, first.owner(), SECOND).join());
    SortedMap<Integer, byte[]> seen = steps(second);

    for (int number = 0; number < racing.size(); number++) {
      assertEquals(racing.get(number).join(), seen.containsKey(number));
    }
  }

  @Test
  void callsThatChangeNothingLeaveTheSteps() {
    Lease owner = resumable(LONG, LONG);
    assertTrue(append(owner, 0, FIRST));
    claim(owner, true);
    Lease duplicate = rival(owner);
    store().claim(duplicate, LONG, true, SECOND).join();
    assertFalse(store().complete(duplicate, SECOND).join());
    store().release(duplicate).join();
    assertFalse(store().forget(owner.id(), owner.owner()).join());
    expectSteps(owner, 0);
  }

  @Test
  void stepsBelongToOneClaim() {
    Lease forgotten = resumable(LONG, LONG);
    assertTrue(append(forgotten, 0, FIRST));
    assertTrue(store().abandon(forgotten, FIRST, WAITING).join());
    assertTrue(store().forget(forgotten.id(), forgotten.owner()).join());
    expectSteps(forgotten);

    Lease released = claim(rival(forgotten), true);
    expectSteps(released);
    assertTrue(append(released, 1, FIRST));
    store().release(released).join();
    expectSteps(released);
    assertFalse(append(released, 2, FIRST));

    Lease expired = claim(rival(released), true);
    expectSteps(expired);
    assertTrue(append(expired, 3, FIRST));
    assertTrue(store().abandon(with(expired, LONG, SHORT), FIRST, WAITING).join());
    awaitExpiry(expired);
    expectSteps(expired);

    Lease last = claim(rival(expired), true);
    assertTrue(append(last, 3, SECOND));
    assertArrayEquals(SECOND, steps(last).get(3));
    assertTrue(store().completeInDoubt(last, SECOND, WAITING).join());
    expectSteps(last);
  }

  @Test
  void stepsLastAsLongAsTheirRecord() {
    Duration brief = Duration.ofMillis(700);
    Lease renewed = withBriefStep(brief);
    assertTrue(store().renew(with(renewed, LONG, LONG)).join());
    Lease abandoned = withBriefStep(brief);
    assertTrue(store().abandon(with(abandoned, LONG, LONG), FIRST, WAITING).join());
    Lease taken = withBriefStep(brief);
    assertTrue(store().abandon(taken, FIRST, WAITING).join());
    assertTrue(store().takeOver(rival(taken), taken.owner(), SECOND).join());

    awaitExpiry(withBriefStep(brief));
    List.of(renewed, abandoned, taken).forEach(owner -> expectSteps(owner, 0));
  }

  /** A run with one step, whose record expires after that time unless something prolongs it. */
  private Lease withBriefStep(Duration time) {
    Lease owner = resumable(time, time);
    assertTrue(append(owner, 0, FIRST));
    return owner;
  }

  private Lease resumable(Duration duration, Duration retention) {
    return claim(lease(duration, retention), true);
  }

  private boolean append(Lease lease, int number, byte[] data) {
    return store().appendStep(lease, number, data).join();
  }

  private SortedMap<Integer, byte[]> steps(Lease lease) {
    return store().steps(lease.id()).join();
  }

  private void expectSteps(Lease lease, Integer... numbers) {
    assertEquals(List.of(numbers), List.copyOf(steps(lease).keySet()));
  }
}

package dev.semel.internal.delivery;

import static dev.semel.internal.delivery.CallQueue.Lane.CLAIM;
import static dev.semel.internal.delivery.CallQueue.Lane.ENDING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.delivery.CallQueue.Lane;
import dev.semel.internal.delivery.LoadLimit.Overtaken;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The timeout is 2000, so a call that takes more than about 500 is late. */
class LoadLimitTest {
  private final LoadLimit limit = new LoadLimit(2000, 0);

  @Test
  void promptCompletionDoesNotExcuseLateClaim() {
    write(ENDING, 20, 100);
    write(CLAIM, 10, 1600);

    assertThat(limit.size()).isEqualTo(10);
  }

  @Test
  void promptClaimExcusesEarlierOneThatHung() {
    write(CLAIM, 20, 100);
    int before = limit.size();
    write(CLAIM, 10, 1600);

    assertThat(limit.size()).isEqualTo(before);
  }

  @Test
  void onlyCallsSentAfterTheNarrowingWidenTheWindowAgain() {
    write(CLAIM, 10, 1600);

    write(ENDING, 1600, 100);
    assertThat(limit.size()).isEqualTo(10);

    write(ENDING, 1700, 100);
    assertThat(limit.size()).isGreaterThan(32);
  }

  @Test
  void slowStoreWithRoomGetsWiderWindowInWhateverOrderItAnswers() {
    for (int seed = 0; seed < 200; seed++) {
      var limit = new LoadLimit(2000, 0);
      List<Integer> unanswered = new ArrayList<>(IntStream.rangeClosed(1, 32).boxed().toList());
      Collections.shuffle(unanswered, new Random(seed));

      while (!unanswered.isEmpty()) {
        int load = unanswered.remove(0);
        int overtaken = (int) unanswered.stream().filter(other -> other < load).count();
        limit.answered(CLAIM, load, new Overtaken(overtaken, overtaken > 0), 10, 1100, true);
      }

      assertThat(limit.size()).as("seed %d", seed).isGreaterThan(32);
    }
  }

  @Test
  void lateClaimThatOvertookAllOthersStillNarrowsTheWindowOfBusyStore() {
    write(ENDING, 20, 100);
    limit.answered(CLAIM, 32, new Overtaken(31, true), 10, 1600, true);

    assertThat(limit.size()).isEqualTo(10);
  }

  @Test
  void claimThatOvertakesClaimsButMeetsQueueDoesNotWidenTheWindow() {
    write(CLAIM, 10, 1600);

    limit.answered(CLAIM, 32, new Overtaken(28, true), 1700, 300, true);

    assertThat(limit.size()).isEqualTo(10);
  }

  /** A write that was sent under a load of 32, and has overtaken nothing. */
  private void write(Lane lane, long sentAt, long took) {
    limit.answered(lane, 32, new Overtaken(0, false), sentAt, took, true);
  }
}

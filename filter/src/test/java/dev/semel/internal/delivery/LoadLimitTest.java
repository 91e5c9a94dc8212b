package dev.semel.internal.delivery;

import static dev.semel.internal.delivery.CallQueue.Lane.CLAIM;
import static dev.semel.internal.delivery.CallQueue.Lane.ENDING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.delivery.CallQueue.Lane;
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

  /** A write that was sent under a load of 32, and has overtaken nothing. */
  private void write(Lane lane, long sentAt, long took) {
    limit.answered(lane, 32, 0, sentAt, took, true);
  }
}

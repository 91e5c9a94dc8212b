package dev.semel.internal.delivery;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.delivery.CallQueue.Lane;
import dev.semel.internal.delivery.CallQueue.Turn;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The window starts at 32 calls. The timeout is so long that every answer is prompt. */
class CallQueueTest {
  private final CallQueue queue = new CallQueue(HOURS.toNanos(1));

  @Test
  void writeThatOvertakesTheOthersDoesNotWidenTheWindow() {
    assertThat(ask(Lane.ENDING, 31)).hasSize(31);

    ask(Lane.CLAIM, 1).forEach(this::answer);

    assertThat(ask(Lane.CLAIM, 200)).hasSize(1);
  }

  @Test
  void writesThatAreServedWidenTheWindowPastCallsThatHang() {
    assertThat(ask(Lane.ENDING, 8)).hasSize(8);

    ask(Lane.CLAIM, 24).forEach(this::answer);

    assertThat(ask(Lane.CLAIM, 200)).hasSizeGreaterThan(32);
  }

  @Test
  void claimThatOvertakesOtherClaimsMakesRoomBesideTheShardThatHangs() {
    assertThat(ask(Lane.REPEAT, 20)).hasSize(20);
    assertThat(ask(Lane.CLAIM, 11)).hasSize(11);

    ask(Lane.CLAIM, 1).forEach(this::answer);

    assertThat(ask(Lane.CLAIM, 200)).hasSizeGreaterThan(32);
  }

  @Test
  void replayThatOvertakesClaimsDoesNotWidenTheWindow() {
    assertThat(ask(Lane.CLAIM, 31)).hasSize(31);

    ask(Lane.CLAIM, 1).forEach(turn -> queue.answered(turn, turn.askedAt(), false));

    assertThat(ask(Lane.CLAIM, 200)).hasSize(1);
  }

  /** Returns the turns that are granted at once. */
  private List<Turn> ask(Lane lane, int calls) {
    return Stream.generate(() -> queue.ask(lane, 0))
        .limit(calls)
        .filter(turn -> turn.granted().isDone())
        .toList();
  }

  private void answer(Turn turn) {
    queue.answered(turn, turn.askedAt(), true);
  }
}

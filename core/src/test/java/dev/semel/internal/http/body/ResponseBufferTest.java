package dev.semel.internal.http.body;

import static dev.semel.internal.http.body.ResponseBudget.Need.ESSENTIAL;
import static dev.semel.internal.http.body.ResponseBudget.Need.ORDINARY;
import static dev.semel.internal.http.body.ResponseBudget.Need.STREAM;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResponseBufferTest {
  private static final int MB = 1 << 20;

  private final ResponseBudget budget = new ResponseBudget(4 * MB);
  private final List<ResponseBuffer> buffers = new ArrayList<>();

  private boolean hold(int size, ResponseBudget.Need need) {
    var buffer = new ResponseBuffer(budget);
    buffers.add(buffer);
    return buffer.reserve(size, 100 * MB, -1, need);
  }

  @Test
  void responseThatIsAloneMayBeLargerThanTheBudget() {
    assertThat(hold(5 * MB, ORDINARY)).isTrue();
    assertThat(hold(MB, ORDINARY)).isFalse();

    buffers.get(0).clear();
    assertThat(hold(MB, ORDINARY)).isTrue();
  }

  @Test
  void smallAndTransactionalResponsesAreAlwaysHeld() {
    assertThat(hold(4 * MB, ORDINARY)).isTrue();

    assertThat(hold(64 << 10, ORDINARY)).isTrue();
    assertThat(hold(MB, ESSENTIAL)).isTrue();
  }

  @Test
  void streamsLeaveHalfToTheOthers() {
    assertThat(
            List.of(hold(MB, STREAM), hold(MB, STREAM), hold(MB, STREAM), hold(2 * MB, ORDINARY)))
        .containsExactly(true, true, false, true);
  }
}

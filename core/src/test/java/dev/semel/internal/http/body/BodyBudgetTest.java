package dev.semel.internal.http.body;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BodyBudgetTest {
  private final BodyBudget budget = new BodyBudget(40_000);

  @Test
  void largeBodiesLeaveRoomForSmallOnesWhichCountToo() {
    assertThat(budget.share().grow(30_000)).isTrue();
    assertThat(budget.share().grow(5000)).isFalse();
    assertThat(budget.share().grow(4000)).isTrue();
    assertThat(budget.share().grow(4000)).isTrue();
    assertThat(budget.share().grow(4000)).isFalse();
  }

  @Test
  void shareIsGivenBackOnce() {
    BodyBudget.Share share = budget.share();
    assertThat(share.grow(20_000)).isTrue();
    assertThat(share.grow(20_000)).isFalse();

    share.release();
    share.release();

    assertThat(budget.share().grow(30_000)).isTrue();
    assertThat(share.grow(5000)).isFalse();
  }
}

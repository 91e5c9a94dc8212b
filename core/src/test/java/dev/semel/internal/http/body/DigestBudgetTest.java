package dev.semel.internal.http.body;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DigestBudgetTest {
  @Test
  void smallBodyPassesWhileLargeOnesWait() throws Exception {
    var budget = new DigestBudget(64 << 20);
    var waiter = new Thread(() -> budget.reserve(9 << 20).close());
    try (DigestBudget.Grant large = budget.reserve(9 << 20)) {
      waiter.start();
      while (waiter.getState() != Thread.State.WAITING) {
        assertThat(waiter.isAlive()).isTrue();
        Thread.onSpinWait();
      }

      CompletableFuture.runAsync(
              () -> Stream.of(70 << 10, 1 << 20).forEach(size -> budget.reserve(size).close()))
          .get(30, java.util.concurrent.TimeUnit.SECONDS);

      assertThat(waiter.isAlive()).isTrue();
    }
    waiter.join();
  }
}

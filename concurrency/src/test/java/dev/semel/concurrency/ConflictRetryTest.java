package dev.semel.concurrency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ConflictRetryTest {
  @AutoClose final Shop shop = new Shop();
  private final ConflictRetry retry =
      ConflictRetry.builder()
          .maxTries(3)
          .backoff(Duration.ofMillis(1), Duration.ofMillis(2))
          .build();

  @Test
  void eachTryIsNewTransactionAndTheLastConflictIsThrown() {
    assertThatThrownBy(
            () ->
                retry.inTransaction(
                    shop.pools.get(0),
                    connection -> {
                      assertThat(Shop.read(connection, "")).isEqualTo(2000);
                      Shop.takeOne(connection);
                      throw new SQLException("deadlock", "40P01");
                    }))
        .isInstanceOf(ConflictException.class);

    assertThat(List.of(retry.tries(), retry.conflicts(), shop.stock()))
        .containsExactly(3L, 3L, 2000L);
  }

  @Test
  void otherFailuresAreThrownAsTheyAreAtOnce() {
    var failure = new IOException();
    assertThatThrownBy(
            () ->
                retry.call(
                    () -> {
                      throw failure;
                    }))
        .isSameAs(failure);
    assertThatThrownBy(
            () ->
                retry.call(
                    () -> {
                      IfMatch.parse("\"1\"").requireMatch(2);
                      return 0;
                    }))
        .isInstanceOf(RefusalException.class);

    assertThat(List.of(retry.tries(), retry.conflicts())).containsExactly(2L, 0L);
  }

  @Test
  void abortedTransactionIsNoSuccess() {
    assertThatThrownBy(
            () ->
                retry.inTransaction(
                    shop.pools.get(0),
                    connection -> {
                      Shop.takeOne(connection);
                      return catchThrowable(() -> Shop.read(connection, "where 1 / 0 = 1"));
                    }))
        .isInstanceOf(SQLException.class);
  }
}

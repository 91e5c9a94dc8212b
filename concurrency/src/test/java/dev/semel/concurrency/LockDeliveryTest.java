package dev.semel.concurrency;

import static dev.semel.rig.Wait.until;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.concurrency.internal.LockTable;
import dev.semel.redis.RedisStore;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Relay;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Locks have the timeout, the renewal and the repeated releases of runs. */
class LockDeliveryTest {
  private static final Duration LONG = Duration.ofHours(1);

  @AutoClose final RedisServer redis = RedisServer.start();
  @AutoClose final Relay relay = new Relay(redis.port());
  @AutoClose final Store store = RedisStore.open("redis://127.0.0.1:" + relay.port());

  @Test
  void storeTimeoutDecidesWhetherASlowStoreGrantsALock() {
    try (Locks patient = withTimeout(Duration.ofSeconds(30));
        Locks hasty = withTimeout(Duration.ofMillis(50))) {
      relay.delay(Duration.ofMillis(300));

      assertThat(patient.named("a").call(() -> true)).isTrue();
      assertThat(IfMatchTest.refusal(() -> hasty.named("b").call(() -> true)).problem().code())
          .isEqualTo("store-unavailable");
    }
  }

  @Test
  void releaseIsSentAgainUntilTheStoreIsBack() {
    try (Locks locks = Locks.on(store).lease(LONG).build();
        Store direct = RedisStore.open(redis.url());
        Locks other = Locks.on(direct).wait(Duration.ofSeconds(30)).build()) {
      locks
          .named("a")
          .call(
              () -> {
                relay.cut();
                return true;
              });
      relay.mend();

      assertThat(other.named("a").call(() -> true)).isTrue();
    }
  }

  @Test
  void lockOfAProviderIsRenewedAndItsReleaseRepeated() {
    var renewals = new AtomicInteger();
    var releases = new AtomicInteger();
    var hold =
        new LockProvider.Hold() {
          @Override
          public CompletableFuture<Boolean> renew() {
            renewals.incrementAndGet();
            return completedFuture(true);
          }

          @Override
          public CompletableFuture<?> release() {
            return releases.incrementAndGet() < 3
                ? failedFuture(new IllegalStateException("down"))
                : completedFuture(true);
          }
        };
    LockProvider provider = (name, wait, lease) -> Optional.of(hold);
    try (Locks locks = Locks.on(provider).lease(Duration.ofSeconds(3)).build()) {
      locks.named("a").call(() -> until(renewals::get, count -> count > 0));

      until(() -> releases.get() == 3);
    }
  }

  private Locks withTimeout(Duration timeout) {
    return new LockTable(store, new LockTable.Options("semel", Duration.ZERO, LONG, timeout));
  }
}

package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.concurrency.EditLocks;
import dev.semel.concurrency.LockProvider;
import dev.semel.concurrency.Locks;
import dev.semel.concurrency.NamedLock;
import dev.semel.concurrency.RedissonLocks;
import dev.semel.rig.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.redisson.api.RedissonClient;
import org.springframework.context.annotation.Bean;

class LockedTest extends TwoNodes {
  private static boolean isFreeElsewhere() {
    NamedLock lock = apps.get(1).bean(Locks.class).named("item:1").waiting(Duration.ZERO);
    return CompletableFuture.supplyAsync(() -> catchThrowable(() -> lock.call(() -> true)) == null)
        .join();
  }

  @Test
  void sixteenWritersLeaveTheStockExact() {
    Wait.forAll(
        2000,
        16,
        i -> {
          stock(i).takeLocked(1, () -> {});
          return true;
        });

    assertThat(left()).isZero();
  }

  @Test
  void withoutTheLockTheyDoNot() {
    Wait.forAll(
        200,
        16,
        i -> {
          stock(i).takeBlindly();
          return true;
        });

    assertThat(left()).isGreaterThan(1800);
  }

  @Test
  void nextHolderWaitsForTheCommitOfTheOuterTransaction() {
    var returned = new CountDownLatch(1);
    var commit = new CountDownLatch(1);
    var first =
        CompletableFuture.runAsync(
            () ->
                stock.run(
                    () -> {
                      stock.takeLocked(1, () -> stock.takeLocked(1, () -> {}));
                      returned.countDown();
                      Wait.on(commit);
                    }),
            task -> new Thread(task).start());
    Wait.on(returned);

    assertThat(isFreeElsewhere()).isFalse();
    var second =
        CompletableFuture.runAsync(
            () -> stock(1).takeLocked(1, () -> {}), task -> new Thread(task).start());
    commit.countDown();

    CompletableFuture.allOf(first, second).join();
    assertThat(left()).isEqualTo(1997);
  }

  @Test
  void lockOutlastsInnerTransactionAndEndsWithRollbackOfTheOutermost() {
    assertThatThrownBy(
            () ->
                stock.run(
                    () -> {
                      stock.runApart(() -> stock.takeLocked(1, () -> {}));
                      assertThat(isFreeElsewhere()).isFalse();
                      throw new IllegalStateException();
                    }))
        .isInstanceOf(IllegalStateException.class);

    assertThat(isFreeElsewhere()).isTrue();
  }

  @Test
  void lostLockRollsBack() {
    Warehouse.Api.work = Executors.callable(() -> stock.takeLocked(1, () -> redis.cli("flushall")));
    assertThat(app.post("/work").send().outcome()).isEqualTo("409 lock-lost");

    assertThatThrownBy(
            () ->
                stock.run(
                    () -> {
                      stock.takeLocked(1, () -> {});
                      redis.cli("flushall");
                    }))
        .hasMessageContaining("lock-lost");
    assertThat(left()).isEqualTo(2000);
  }

  @Test
  void editLockIsFreedByTheCommitAndNotBefore() {
    EditLocks locks = app.bean(EditLocks.class);
    String token = locks.acquire("item").lockToken();
    Runnable write =
        () ->
            locks
                .forWrite("item", token)
                .call(
                    () -> {
                      stock.take(1);
                      return true;
                    });

    assertThatThrownBy(
            () ->
                stock.run(
                    () -> {
                      write.run();
                      throw new IllegalStateException();
                    }))
        .isInstanceOf(IllegalStateException.class);
    stock.run(write);

    assertThatThrownBy(write::run).hasMessageContaining("lock-expired");
    assertThat(left()).isEqualTo(1999);
  }

  static class OnRedisson {
    @Bean(destroyMethod = "shutdown")
    RedissonClient redisson() {
      var config = new org.redisson.config.Config().setNettyThreads(2);
      config.useSingleServer().setAddress(redis.url()).setConnectionMinimumIdleSize(1);
      return org.redisson.Redisson.create(config);
    }

    @Bean
    LockProvider provider(RedissonClient redisson) {
      return RedissonLocks.on(redisson);
    }
  }

  @Test
  void providerBeanHoldsTheLocksUntilTheCommit() {
    try (App other =
        App.plain(
            List.of(Warehouse.class, OnRedisson.class),
            "features=jpa",
            "spring.datasource.url=" + database.url())) {
      Warehouse.Stock own = other.bean(Warehouse.Stock.class);

      own.run(
          () -> {
            own.takeLocked(1, () -> {});
            // Nodes of two releases must agree on this key.
            assertThat(redis.cli("keys", "semel:lock:*"))
                .isEqualTo("semel:lock:JbDbvcCNW8k7slogymr3knMfObzLYVq5sFmiC1LCs_Q");
          });

      assertThat(redis.cli("keys", "semel:lock:*")).isEmpty();
    }
  }

  @Test
  void nullInTheNameIsAnError() {
    assertThatThrownBy(() -> stock.takeLocked(null, () -> {})).hasMessageContaining("is null");
  }
}

package dev.semel.spring.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.concurrency.EditLocks;
import dev.semel.concurrency.Locks;
import dev.semel.concurrency.NamedLock;
import dev.semel.redis.RedisStore;
import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Wait;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/** Named locks as the application starts and stops. */
class LocksLifecycleTest {
  @AutoClose private final RedisServer redis = RedisServer.start();
  private final Database database = PostgresServer.shared().newDatabase(Warehouse.SCHEMA);

  @EnableScheduling
  static class Job {
    final CountDownLatch holding = new CountDownLatch(1);
    final CountDownLatch finish = new CountDownLatch(1);
    @Autowired Warehouse.Stock stock;

    @Scheduled(initialDelay = 500, fixedDelay = 600_000)
    void run() {
      stock.takeLocked(
          1,
          () -> {
            holding.countDown();
            Wait.on(finish);
          });
    }
  }

  private App start(Class<?> beans, String... properties) {
    return App.onItsRedis(
        List.of(Warehouse.class, beans),
        Stream.concat(
                Stream.of(
                    "features=jpa,redis",
                    "spring.datasource.url=" + database.url(),
                    "spring.data.redis.url=" + redis.url(),
                    "spring.task.scheduling.shutdown.await-termination=true",
                    "spring.task.scheduling.shutdown.await-termination-period=60s"),
                Stream.of(properties))
            .toArray(String[]::new));
  }

  private boolean isFree() {
    try (Store store = RedisStore.open(redis.url());
        Locks locks = Locks.on(store).wait(Duration.ZERO).build()) {
      return catchThrowable(() -> locks.named("item:1").call(() -> true)) == null;
    }
  }

  /** Closes the context as SIGTERM does, and lets the job go on once a method waits for it. */
  private static void closeDuringJob(App app, String waiter) throws InterruptedException {
    Job job = app.bean(Job.class);
    Wait.on(job.holding);
    var closing = new Thread(app::close);
    closing.start();
    until(
        () ->
            closing.getState() == Thread.State.TIMED_WAITING
                && List.of(closing.getStackTrace()).toString().matches(".*(" + waiter + ").*"));
    job.finish.countDown();
    closing.join();
  }

  @ParameterizedTest
  @ValueSource(strings = {"semel.enabled=true", "semel.enabled=false"})
  void jobCommitsAndUnlocksDuringShutdown(String setting) throws InterruptedException {
    closeDuringJob(start(Job.class, setting), "Drain.stop|awaitTerminationIfNecessary");

    assertThat(database.number("select stock from item")).isEqualTo(1999);
    assertThat(isFree()).isTrue();
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void shutdownGoesOnAfterItsWait(CapturedOutput log) throws InterruptedException {
    closeDuringJob(start(Job.class, "semel.shutdown-wait=50ms"), "awaitTerminationIfNecessary");

    assertThat(log).contains("shutdown-wait is over with 1 locks in use");
  }

  static class Wrapped {
    @Bean
    Locks locks(Store store) {
      Locks inner = Locks.on(store).build();
      return new Locks() {
        @Override
        public NamedLock named(String name) {
          return inner.named(name.replace("7", "1"));
        }

        @Override
        public void close() {
          inner.close();
        }
      };
    }
  }

  @Test
  void beanThatWrapsLocksIsUsedAndHoldsThemUntilTheCommit() {
    try (App app = start(Wrapped.class)) {
      Warehouse.Stock stock = app.bean(Warehouse.Stock.class);
      stock.run(
          () -> {
            stock.takeLocked(7, () -> {});
            assertThat(CompletableFuture.supplyAsync(this::isFree).join()).isFalse();
          });

      assertThat(isFree()).isTrue();
      assertThat(app.bean(EditLocks.class).acquire("item").lockToken()).isNotBlank();
    }
  }

  static class Foreign {
    @Bean
    Locks locks() {
      return new Locks() {
        @Override
        public NamedLock named(String name) {
          throw new UnsupportedOperationException();
        }

        @Override
        public void close() {}
      };
    }
  }

  @Test
  void beanWithLocksOfItsOwnStopsStartUpAndNamesTheCure() {
    assertThatThrownBy(() -> App.plain(List.of(Foreign.class)).close())
        .hasMessageContainingAll("Locks.on(", "LockProvider");
  }
}

package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.concurrency.IfMatch;
import dev.semel.rig.Http;
import dev.semel.rig.Wait;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.orm.jpa.SharedEntityManagerCreator;

class VersionsTest extends TwoNodes {
  private static void rival() {
    database.execute("update item set version = version + 1");
  }

  private Http put(String... tags) {
    return app.post("/item?units=5").method("PUT").header("If-Match", tags);
  }

  @Test
  void retryOfConditionalPutIsReplayedWhileOthersAreRefused() {
    assertThat(app.twice(put("\"9\"", "\"0\"")).header("ETag")).isEqualTo("\"1\"");

    assertThat(put("\"0\"").send().header("ETag")).isEqualTo("\"1\"");
    assertThat(App.outcomes(put("\"0\""), put(), put("1")))
        .containsExactly(
            "412 precondition-failed", "428 precondition-required", "400 precondition-invalid");
  }

  @Test
  void optimisticFailureIs412Or409AndKeepsTheKey() {
    Warehouse.Api.work = Executors.callable(VersionsTest::rival);
    Http conditional = put("\"0\"");
    assertThat(App.outcomes(conditional, conditional)).containsOnly("412 precondition-failed");

    Warehouse.Api.work =
        Executors.callable(
            () ->
                stock.run(
                    () -> {
                      stock.take(1);
                      rival();
                    }));
    Http plain = app.post("/work");
    assertThat(plain.send().outcome()).isEqualTo("409 conflict");
    assertThat(Stream.of(plain, conditional)).allMatch(request -> request.send().isReplay());
    assertThat(left()).isEqualTo(2000);
  }

  @Test
  void trapOfSettingTheVersionOnManagedEntity() {
    rival();
    EntityManager entities =
        SharedEntityManagerCreator.createSharedEntityManager(app.bean(EntityManagerFactory.class));

    stock.run(
        () -> {
          Item item = entities.find(Item.class, 1);
          item.version = 0;
          item.stock = 7;
        });

    assertThat(left()).as("the stale write got through").isEqualTo(7);
    assertThat(put("\"0\"").send().status()).isEqualTo(412);
  }

  @Test
  void trapOfReadingTheTagBeforeTheFlush() {
    EntityManager entities =
        SharedEntityManagerCreator.createSharedEntityManager(app.bean(EntityManagerFactory.class));
    var early = new AtomicLong();

    stock.run(
        () -> {
          stock.take(1);
          early.set(entities.find(Item.class, 1).version);
        });

    assertThat(put(IfMatch.etag(early)).send().status()).isEqualTo(412);
    assertThat(put(put("*").send().header("ETag")).at("/item?units=6").send().status())
        .isEqualTo(200);
  }

  @Test
  void sixteenWritersWithRetryLeaveTheStockExact() {
    Wait.forAll(
        2000,
        16,
        i -> {
          stock(i).takeOptimistically();
          return true;
        });

    assertThat(left()).isZero();
    Function<String, Double> count =
        name ->
            apps.stream()
                .mapToDouble(
                    node ->
                        node.bean(MeterRegistry.class)
                            .get(name)
                            .tag("method", "Stock.takeOptimistically")
                            .functionCounter()
                            .count())
                .sum();
    assertThat(count.apply("semel.retry.conflicts"))
        .isPositive()
        .isEqualTo(count.apply("semel.retry.tries") - 2000);
  }

  @Test
  void retryInsideTransactionFailsClearly() {
    assertThatThrownBy(() -> stock.run(stock::takeOptimistically))
        .hasMessageContaining("cannot restart");
  }
}

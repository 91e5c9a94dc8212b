package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.semel.Attempt;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.rig.Tier;
import dev.semel.rig.Wait;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The guard for code without HTTP. */
@Tag(Tier.QUICK)
class OperationsTest extends StoreTest {
  record Receipt(String id, BigDecimal amount) {}

  private final AtomicInteger runs = new AtomicInteger();
  private Semel semel;
  private Operation<String> charge;

  @BeforeEach
  void open() {
    semel =
        closing(
            Semel.builder()
                .store(SharedStores.named(store))
                .set("namespace", UUID.randomUUID().toString())
                .build());
    charge = semel.operation("charge", String.class);
  }

  private String work(Attempt attempt) {
    return "run " + runs.incrementAndGet();
  }

  @Test
  void duplicateGetsTheStoredResultOfItsGenericType() {
    Operation<Map<String, List<Receipt>>> split =
        semel.operation("split", new TypeReference<>() {});
    Map<String, List<Receipt>> receipts =
        Map.of("São", List.of(new Receipt("a", new BigDecimal("0.10"))));

    assertThat(split.run("key", attempt -> receipts))
        .isEqualTo(new Outcome.Done<>(receipts, false));
    assertThat(split.run("key", attempt -> Map.of())).isEqualTo(new Outcome.Done<>(receipts, true));
    assertThat(charge.run("key", this::work))
        .as("another operation")
        .isEqualTo(new Outcome.Done<>("run 1", false));
  }

  @Test
  void noResultIsResultToo() {
    Operation<Void> mail = semel.operation("mail", Void.class);
    mail.run("key", attempt -> null);

    assertThat(mail.run("key", attempt -> null)).isEqualTo(new Outcome.Done<Void>(null, true));
  }

  @Test
  void thousandMessagesDeliveredThreeTimesRunThousandTimes() {
    Wait.forAll(
        3000,
        6,
        i -> until(() -> charge.run("m" + i / 3, this::work), Outcome.Done.class::isInstance));

    assertThat(runs).hasValue(1000);
  }

  @Test
  void runningWorkIsInProgressWithDelay() {
    charge.run(
        "key",
        outer -> {
          assertThat(charge.run("key", this::work))
              .isEqualTo(new Outcome.InProgress<>(Duration.ofSeconds(1)));
          return "";
        });

    assertThat(runs).hasValue(0);
  }

  @Test
  void payloadsAreComparedByValue() {
    charge.run("key", new Receipt("a", new BigDecimal("1.50")), this::work);

    assertThat(charge.run("key", Map.of("amount", 1.5, "id", "a"), this::work))
        .isEqualTo(new Outcome.Done<>("run 1", true));
    assertThat(charge.run("key", new Receipt("a", BigDecimal.TEN), this::work))
        .isEqualTo(new Outcome.KeyReused<>());
  }

  @Test
  void onlyListedExceptionsFreeTheKey() {
    Operation<String> tolerant = charge.releasingOn(SQLTransientException.class);
    assertThatThrownBy(
            () ->
                tolerant.run(
                    "freed",
                    attempt -> {
                      throw new SQLTransactionRollbackException();
                    }))
        .isInstanceOf(SQLException.class);
    assertThatThrownBy(
            () ->
                tolerant.run(
                    "lost",
                    attempt -> {
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);

    assertThat(tolerant.run("freed", this::work)).isEqualTo(new Outcome.Done<>("run 1", false));
    assertThat(tolerant.run("lost", this::work))
        .isEqualTo(new Outcome.Unknown<>(charge.find("lost").orElseThrow().reference()));
    assertThat(
            charge
                .with("unknown-outcome", "rerun")
                .run("lost", attempt -> "follows " + attempt.followsLostRun()))
        .isEqualTo(new Outcome.Done<>("follows true", false));
  }

  @Test
  void operatorResolvesAndForgets() {
    assertThatThrownBy(
            () ->
                charge.run(
                    "key",
                    attempt -> {
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);

    assertThat(charge.resolve("key", "by hand")).isTrue();
    assertThat(charge.run("key", this::work)).isEqualTo(new Outcome.Done<>("by hand", true));
    assertThat(charge.forget("key")).isFalse();
    assertThat(charge.records().forgetSettled(charge.records().reference("key"))).isTrue();
    assertThat(charge.run("key", this::work)).isEqualTo(new Outcome.Done<>("run 1", false));
  }

  @Test
  void resultThatCannotBeKeptOrReadStillCountsAsDone() {
    Operation<Object> any = semel.operation("charge", Object.class).with("max-response", "1KB");
    assertThat(any.run("large", attempt -> "x".repeat(2000))).isInstanceOf(Outcome.Done.class);
    assertThat(any.run("opaque", attempt -> new Object())).isInstanceOf(Outcome.Done.class);
    any.run("other type", attempt -> List.of(1));

    assertThat(Stream.of("large", "opaque", "other type").map(key -> charge.run(key, this::work)))
        .containsOnly(new Outcome.NotStored<>());
  }

  @Test
  void mistakesAreNamed() {
    assertThatThrownBy(() -> charge.run(null, this::work)).hasMessageContaining("is null");
    assertThatThrownBy(() -> charge.run(" \t", this::work)).hasMessageContaining("is blank");
    assertThatThrownBy(() -> charge.with("retension", "1d")).hasMessageContaining("'retention'");
    assertThatThrownBy(() -> charge.run("key", attempt -> attempt.connection().toString()))
        .hasMessageContaining("transactional=true");
    assertThat(runs).hasValue(0);
  }
}

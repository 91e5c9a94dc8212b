package dev.semel.spring.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.RecordStatus;
import dev.semel.internal.engine.Engine;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.PostgresServer;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import dev.semel.spring.ledger.Ledger;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Steps in an application with JPA, open-in-view, tenants and a catch-all advice. */
class ResumeTest {
  private static final String ORDER = "{\"account\":1,\"cents\":30}";
  private static final Database DATABASE = PostgresServer.shared().newDatabase(Ledger.SCHEMA);

  @AutoClose private static final App APP = Payments.start(DATABASE);

  private final Payments.Provider provider = APP.bean(Payments.Provider.class);

  @BeforeEach
  void reset() {
    DATABASE.execute(Ledger.ROWS);
    provider.charges.clear();
    provider.onCharge = () -> {};
  }

  private static long balance() {
    return DATABASE.number("select balance from account where id = 1");
  }

  private static void failOnce(Payments.Provider provider) {
    provider.onCharge =
        () -> {
          provider.onCharge = () -> {};
          throw new IllegalStateException("timed out");
        };
  }

  @ParameterizedTest
  @ValueSource(strings = {"/transfers", "/later"})
  void transferFinishesWithoutItsClientWhoGetsNoRefusalAndThenTheReceipt(String path) {
    failOnce(provider);
    Http request = APP.post(path).json(ORDER);

    assertThat(request.send().outcome()).isEqualTo("503 interrupted");
    until(() -> DATABASE.count("note where text like 'settled%'") == 1);
    assertThat(request.settle().json().path("balance").asInt()).isEqualTo(70);
    assertThat(request.send().outcome()).isEqualTo("200 replay");
    assertThat(balance()).isEqualTo(70);
    assertThat(provider.charges).hasSize(1);
  }

  @Test
  void resumedRunWritesToItsOwnTenant() {
    DATABASE.execute("update account set tenant = 'acme'");
    failOnce(provider);

    APP.post("/transfers").header("X-Tenant", "acme").json(ORDER).send();

    assertThat(
            until(
                () -> DATABASE.column("select text from note where text like 'settled%'"),
                notes -> !notes.isEmpty()))
        .containsExactly("settled in acme");
  }

  @Test
  void refusalForLackOfFundsIsFinal() {
    Http request = APP.post("/transfers").json("{\"account\":1,\"cents\":130}");
    assertThat(request.send().outcome()).isEqualTo("402");
    DATABASE.execute("update account set balance = 500");

    assertThat(request.send().outcome()).isEqualTo("402 replay");
    assertThat(APP.bean(Records.class).unsettled(null, 100).records())
        .noneMatch(RecordStatus::resumesByItself);
    assertThat(DATABASE.count("note")).isZero();
    assertThat(balance()).isEqualTo(500);
    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(
              () -> APP.bean(Payments.Transfers.class).run("own", new Payments.Order(2, 600), null))
          .isInstanceOf(Payments.InsufficientFunds.class)
          .hasMessage("short of 100");
    }
  }

  @Test
  void noConnectionIsHeldBetweenSteps() {
    var held = new AtomicInteger(-1);
    provider.onCharge =
        () ->
            held.set(APP.bean(HikariDataSource.class).getHikariPoolMXBean().getActiveConnections());

    assertThat(APP.post("/transfers").json(ORDER).send().outcome()).isEqualTo("200");
    assertThat(held).hasValue(0);
  }

  @Test
  void failureOfTheFlushIsTheStepsOwnException() {
    Http request = APP.post("/clash");

    assertThat(App.outcomes(request, request)).containsExactly("400", "400 replay");
  }

  @Test
  void stepsAndResumableMethodsRefuseCallersTransaction() {
    assertThat(APP.post("/nested").send().text())
        .contains(
            "'inner' is inside another transaction",
            "'call' is inside another transaction",
            "'transfer' is resumable, and cannot be part of its caller's transaction");
  }

  @Test
  void listenerAfterCommitMayCallResumableMethod() {
    assertThat(APP.post("/event").json(ORDER).send().outcome()).isEqualTo("200");

    assertThat(balance()).isEqualTo(70);
    assertThat(DATABASE.count("note")).isEqualTo(2);
  }

  @Test
  void serverErrorOfCatchAllAdviceIsInDoubt() {
    Http request = APP.post("/timeout").key("k");
    Records records = APP.bean(Records.class);
    String reference = records.reference(Caller.anonymous(), "k");

    assertThat(App.outcomes(request, request)).containsExactly("504", "504 replay");
    assertThat(records.unsettled(null, 100).records())
        .extracting(RecordStatus::reference)
        .contains(reference);
    assertThat(records.resolve(reference, Reply.of(201))).isTrue();
    assertThat(request.send().outcome()).isEqualTo("201 replay");
  }

  @Test
  void nodeResumesRunOfLazyBeanThatItHasNeverCalled() {
    String apart = "semel.namespace=lazy";
    try (App first = Payments.start(DATABASE, apart)) {
      first.bean(Payments.Provider.class).onCharge =
          () -> {
            first.bean(Engine.class).resumer().setPaused(true);
            throw new IllegalStateException();
          };
      first.post("/transfers").json(ORDER).send();
    }
    try (App second = Payments.start(DATABASE, apart, "spring.main.lazy-initialization=true")) {
      until(() -> DATABASE.count("note where text like 'settled%'") == 1);
      assertThat(second.bean(Payments.Provider.class).charges).hasSize(1);
    }
    assertThat(balance()).isEqualTo(70);
  }

  @Test
  void withSemelOffEachStepRunsInTransactionOfItsOwn() {
    try (App off = Payments.start(DATABASE, "semel.enabled=false")) {
      assertThat(off.post("/transfers").json("{\"account\":1,\"cents\":130}").send().outcome())
          .isEqualTo("402");
      assertThat(DATABASE.count("note")).isZero();
      assertThat(off.post("/transfers").json(ORDER).send().json().path("balance").asInt())
          .isEqualTo(70);
      assertThat(off.post("/clash").send().outcome()).isEqualTo("400");
    }
  }
}

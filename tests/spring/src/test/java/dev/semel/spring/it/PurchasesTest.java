package dev.semel.spring.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import dev.semel.Attempt;
import dev.semel.RecordStatus;
import dev.semel.rig.Answer;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.PostgresServer;
import dev.semel.servlet.Records;
import dev.semel.spring.RunOnce;
import dev.semel.spring.ledger.Account;
import dev.semel.spring.ledger.Ledger;
import dev.semel.spring.test.SemelTester;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stored values, refusals and undos in Spring MVC, with JPA and Boot's mapper. */
class PurchasesTest {
  private static final Database DATABASE = PostgresServer.shared().newDatabase(Ledger.SCHEMA);

  @AutoClose
  private static final App APP =
      new App(
          Purchases.class,
          "features=jpa",
          "spring.datasource.url=" + DATABASE.url(),
          Ledger.RESOLVER,
          "semel.store=datasource",
          "semel.sweep-interval=30ms",
          "semel.resume-pause=50ms");

  private final Purchases.Outside outside = APP.bean(Purchases.Outside.class);
  private final Purchases.Checkout checkout = APP.bean(Purchases.Checkout.class);
  private final SemelTester semel = APP.bean(SemelTester.class);
  private final Records records = APP.bean(Records.class);

  static class TakesEntity {
    @RunOnce(name = "credit", key = "#id", unknownOutcome = "resume")
    public void run(String id, Account account, Attempt attempt) {}
  }

  @BeforeEach
  void reset() {
    semel.clear();
    DATABASE.execute(Ledger.ROWS + "update account set tenant = 'acme'");
    outside.effects.clear();
    outside.down.clear();
  }

  private static Http buy(String route, String item, int cents) {
    return APP.post("/" + route + "?item=" + item + "&cents=" + cents).header("X-Tenant", "acme");
  }

  private static String account() {
    return DATABASE.column("select iban || ' ' || balance from account where id = 1").get(0);
  }

  private List<RecordStatus> listed() {
    return records.unsettled(null, 100).records();
  }

  private void expectUndone() {
    assertThat(outside.effects).containsExactly("charge", "refund");
    assertThat(account()).isEqualTo("DE01 100");
    assertThat(listed()).isEmpty();
  }

  @Test
  void entityIsRefusedAsResultBeforeItsStepRuns() {
    assertThat(checkout.returnEntity("e", null)).contains("Account is a JPA entity");
    assertThat(outside.effects).isEmpty();
  }

  @Test
  void entityAsArgumentStopsStartUp() {
    assertThatRuntimeException()
        .isThrownBy(() -> App.plain(List.of(TakesEntity.class), "semel.store=memory").close())
        .withStackTraceContaining("Account is a JPA entity");
  }

  @Test
  void offsetsZonesAndDigitsSurviveBootsMapper() {
    var booking =
        new Purchases.Booking(
            OffsetDateTime.parse("2027-02-01T00:30:00.123456789+01:00"),
            ZonedDateTime.parse("2027-04-01T00:30+02:00[Europe/Paris]"),
            new BigDecimal("12345678901234567.10"));
    semel.cutOffAfter("quote");
    assertThatRuntimeException().isThrownBy(() -> checkout.book("b", booking, null));

    semel.resume();

    assertThat(outside.effects).containsExactly(booking + " " + booking);
    assertThat(checkout.book("b", booking, null)).isEqualTo(booking);
  }

  @ParameterizedTest
  @CsvSource({
    "delegate,advised",
    "delegate,status",
    "delegate,annotated",
    "resume,advised",
    "resume,status",
    "own,advised",
    "own,annotated"
  })
  void refusalMissingFromFailOnEndsRunThatDidNothing(String route, String how) {
    Http request = buy(route, how, 130);

    assertThat(request.send().outcome()).isEqualTo("402");
    assertThat(listed()).isEmpty();
    DATABASE.execute("update account set balance = 500");

    assertThat(request.send().outcome()).isEqualTo("402 replay");
    assertThat(account()).isEqualTo("DE01 500");
  }

  @ParameterizedTest
  @CsvSource({"delegate,true", "delegate,false", "resume,true", "resume,false"})
  void commandWithTheTimeInItStillGetsItsResult(String route, boolean finishedBefore) {
    Http request = buy(route, "tea", 30);
    semel.cutOffAfter("charge");
    assertThat(request.send().outcome()).isEqualTo("503 interrupted");
    if (finishedBefore) {
      semel.resume();
    }

    assertThat(App.outcomes(request, request)).containsExactly("200", "200 replay");
    assertThat(outside.effects).containsExactly("charge");
    assertThat(account()).isEqualTo("reserved 70");
    assertThat(listed()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"delegate", "resume", "own"})
  void refusalAfterTheChargeIsUndoneBeforeItIsAnswered(String route) {
    Http request = buy(route, "sold-out", 30);

    assertThat(request.send().outcome()).isEqualTo("402");
    expectUndone();
    assertThat(request.send().outcome()).isEqualTo("402 replay");
  }

  @ParameterizedTest
  @CsvSource({
    "delegate,refund,sold-out,None left",
    "delegate,credit,sold-out,None left",
    "delegate,refund,over-limit,limit 20",
    "own,refund,sold-out,None left",
    "own,credit,sold-out,None left",
    "own,refund,over-limit,limit 20"
  })
  void retryFinishesAnUndoThatWasCutOff(String route, String undo, String item, String text) {
    Http request = buy(route, item, 30);
    semel.cutOffDuring(undo);
    assertThat(request.send().outcome()).isEqualTo("503 interrupted");
    assertThat(account()).isEqualTo("DE01 70");

    Answer answer = request.send();

    assertThat(answer.outcome() + " " + answer.text()).isEqualTo("402 " + text);
    expectUndone();
  }

  @ParameterizedTest
  @CsvSource({"sold-out,None left", "over-limit,limit 20"})
  void nodeFinishesUndoThatFailedAndOnlyTheOperationIsEverListed(String item, String text) {
    Http request = buy("delegate", item, 30);
    outside.down.add("refund");
    Answer first = request.send();
    assertThat(first.outcome()).isEqualTo("503 interrupted");
    assertThat(until(this::listed, runs -> !runs.isEmpty())).allMatch(RecordStatus::isOperation);

    outside.down.clear();
    until(() -> account().equals("DE01 100") && listed().isEmpty());

    Answer answer = request.settle();
    assertThat(answer.outcome() + " " + answer.text()).isEqualTo("402 " + text);
    expectUndone();
  }

  @Test
  void operatorCancelsPurchase() {
    Http request = buy("delegate", "tea", 30);
    semel.cutOffBefore("reserve");
    request.send();

    assertThat(records.cancel(listed().get(0).reference())).isTrue();
    until(() -> account().equals("DE01 100") && listed().isEmpty());

    assertThat(request.settle().outcome()).isEqualTo("422 cancelled");
    expectUndone();
  }

  @ParameterizedTest
  @CsvSource({"debit,100", "charge,70", "reserve,70"})
  void cutDuringAStepLosesItsWritesAndDoublesNothing(String step, int balance) {
    semel.cutOffDuring(step);
    assertThat(buy("delegate", "tea", 30).send().outcome()).isEqualTo("503 interrupted");
    assertThat(account()).isEqualTo("DE01 " + balance);

    semel.resume();

    assertThat(account()).isEqualTo("reserved 70");
    assertThat(outside.effects).containsExactly("charge");
    assertThat(listed()).isEmpty();
  }

  @Test
  void testersResumeFailsIfTheRunDoes() {
    semel.cutOffAfter("debit");
    buy("delegate", "tea", 30).send();
    outside.down.add("charge");

    assertThatIllegalStateException()
        .isThrownBy(semel::resume)
        .withStackTraceContaining("charge is down");

    outside.down.clear();
    until(() -> account().equals("reserved 70"));
  }
}

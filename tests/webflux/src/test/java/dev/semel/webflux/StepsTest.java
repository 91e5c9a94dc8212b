package dev.semel.webflux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.StandInAttempt;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Wait;
import dev.semel.spring.reactive.ReactiveSteps;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** Reactive steps. Each step's call counts as a run, so a whole transfer is three. */
@ExtendWith(LoopWatch.class)
class StepsTest {
  private final App app = Shop.shared();
  private final Http request = App.as("ann", app.post("/transfers/open"));

  @ParameterizedTest
  @ValueSource(strings = {"plain", "status", "advised", "stock", "denied"})
  void unfinishedRunNeverGetsRefusalAndItsRetryGoesOn(String how) {
    Http failing =
        request
            .header("X-Fail", "between " + how)
            .header("X-Front", "catch")
            .header("Origin", "https://shop.example");
    int before = app.runs();

    Answer first = failing.send();

    assertThat(
            List.of(
                first.outcome(),
                first.header("Retry-After"),
                first.header("Access-Control-Allow-Origin"),
                first.header("Link")))
        .containsExactly("503 interrupted", "1", "https://shop.example", "</front>");
    assertThat(app.story(request, request)).isEqualTo("200, 200 replay; ran 2");
    assertThat(request.send().text()).isEqualTo("8 sent");
    assertThat(app.runs()).isEqualTo(before + 3);
  }

  @Test
  void idempotentStepRunsAgainWithItsKeyAndEmptyResultIsKept() {
    List<String> calls = app.bean(Transfers.class).calls;
    calls.clear();

    assertThat(
            app.story(
                request.header("X-Fail", "charge plain"),
                request.header("X-Fail", "mail harmless"),
                request))
        .isEqualTo("503 interrupted, 503 interrupted, 200; ran 5");

    assertThat(calls.stream().map(call -> call.split(" ", -1)[0]))
        .containsExactly("charge", "charge", "empty", "mail", "mail");
    assertThat(Set.copyOf(calls)).hasSize(3);
  }

  @Test
  void atMostOnceStepIsInDoubtUntilItsCheckFindsIt() {
    assertThat(
            app.story(
                request.header("X-Fail", "mail status"),
                request,
                request.header("X-Fail", "found")))
        .isEqualTo("500 outcome-unknown, 500 outcome-unknown, 200; ran 3");
    assertThat(request.send().text()).isEqualTo("8 found");
  }

  @Test
  void finalFailureIsStoredAsItWasRendered() {
    assertThat(app.story(request.header("X-Fail", "between final"), request))
        .isEqualTo("410, 410 replay; ran 1");
  }

  @Test
  void refusalBeforeTheFirstStepIsStillRefusal() {
    assertThat(app.story(request.json("{"), request.header("X-Fail", "first denied"), request))
        .isEqualTo("400, 403, 200; ran 3");
  }

  @Test
  void browserGetsTheErrorPage() {
    Answer page =
        request
            .header("X-Fail", "between advised")
            .header("Sec-Fetch-Mode", "navigate")
            .header("Accept", "text/html")
            .send();

    assertThat(page.status() + page.text()).startsWith("503<html>");
  }

  @Test
  void stepsGoOnAfterHangUp() {
    String key = UUID.randomUUID().toString();
    int before = app.runs();

    app.hangUpOn("/transfers/" + key, key);
    app.open(key);

    Wait.until(() -> app.runs() == before + 3);
    assertThat(app.post("/transfers/" + key).key(key).settle().outcome()).isEqualTo("200 replay");
  }

  @Test
  void callerOfUnfinishedOperationGetsNoRefusal() {
    assertThat(app.post("/transfers/by-operation").send().status()).isGreaterThanOrEqualTo(500);
  }

  @Test
  void blockingStepsAreRefusedWhereTheyWouldBlock() {
    assertThat(app.post("/transfers/blocking?kind=on-loop").send().text())
        .contains("would block an event loop", "ReactiveSteps");
    assertThat(app.post("/transfers/blocking?kind=transaction").send().text())
        .contains("needs JDBC");
    assertThat(app.post("/transfers/blocking?kind=off-loop").send().text()).startsWith("run ");
  }

  @Test
  void standInRunsEachStep() {
    ReactiveSteps steps = ReactiveSteps.of(StandInAttempt.of("key"));
    Mono<String> step = steps.atMostOnce("mail", String.class, Mono::just);

    assertThat(step.block()).hasSize(36);
    assertThatThrownBy(step::block).hasMessageContaining("stands twice");
  }
}

package dev.semel.webflux;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Attempt;
import dev.semel.RecordStatus;
import dev.semel.Semel;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.spring.Idempotent;
import dev.semel.spring.RunOnce;
import dev.semel.spring.reactive.ReactiveSteps;
import dev.semel.spring.test.AutoConfigureSemel;
import dev.semel.spring.test.SemelTester;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Undos in a reactive handler's own steps, and in an operation that returns a {@code Mono}. */
@ExtendWith(LoopWatch.class)
class UndoTest {
  private static final List<String> UNDONE = List.of("hold", "charge", "refund", "release");

  @AutoClose
  private static final App APP =
      new App(
          List.of(Api.class, Checkout.class, Provider.class),
          "semel.sweep-interval=30ms",
          "semel.resume-pause=50ms");

  private final Provider provider = APP.bean(Provider.class);
  private final SemelTester semel = APP.bean(SemelTester.class);

  static class SoldOut extends RuntimeException {
    final String item;

    SoldOut(String item) {
      super("There is no " + item);
      this.item = item;
    }
  }

  /** It is missing from {@code failOn}. */
  static class NoFunds extends RuntimeException {}

  /** It honours keys, and answers on another thread. */
  @AutoConfigureSemel
  static class Provider {
    final List<String> effects = new CopyOnWriteArrayList<>();
    final Set<String> down = ConcurrentHashMap.newKeySet();
    private final Set<String> keys = ConcurrentHashMap.newKeySet();

    Mono<String> call(String what, String key) {
      return Mono.delay(Duration.ofMillis(1))
          .map(
              tick -> {
                if (down.contains(what)) {
                  throw new IllegalStateException(what + " is down");
                }
                if (keys.add(key)) {
                  effects.add(what);
                }
                return what;
              });
    }
  }

  static class Checkout {
    @Autowired Provider provider;

    @RunOnce(name = "purchase", key = "#id", unknownOutcome = "resume", failOn = SoldOut.class)
    public Mono<String> run(String id, String item, Instant at, Attempt attempt) {
      return buy(item, ReactiveSteps.of(attempt));
    }

    public Mono<String> buy(String item, ReactiveSteps steps) {
      return steps
          .finalOn(NoFunds.class)
          .idempotent(
              "hold",
              key -> item.equals("gold") ? Mono.error(new NoFunds()) : provider.call("hold", key))
          .then(steps.undo("release", key -> provider.call("release", key)))
          .then(steps.idempotent("charge", String.class, key -> provider.call("charge", key)))
          .delayUntil(charge -> steps.undo("refund", key -> provider.call("refund", key)))
          .flatMap(
              charge -> item.equals("tea") ? Mono.just(charge) : Mono.error(new SoldOut(item)));
    }
  }

  @RestController
  static class Api {
    @Autowired Checkout checkout;

    @Idempotent(unknownOutcome = "delegate")
    @PostMapping("/delegate")
    Mono<String> delegate(@RequestParam String item, Attempt attempt) {
      return checkout.run(attempt.derivedKey(), item, Instant.now(), null);
    }

    @Idempotent(unknownOutcome = "resume", failOn = SoldOut.class)
    @PostMapping("/own")
    Mono<String> own(@RequestParam String item, Attempt attempt) {
      return checkout.buy(item, ReactiveSteps.of(attempt));
    }

    @ExceptionHandler({SoldOut.class, NoFunds.class})
    ResponseEntity<String> refused(Exception refusal) {
      return ResponseEntity.status(402).body(refusal instanceof SoldOut out ? out.item : "");
    }
  }

  @BeforeEach
  void reset() {
    semel.clear();
    provider.effects.clear();
    provider.down.clear();
  }

  private static List<RecordStatus> listed() {
    return APP.bean(Semel.class)
        .operation("purchase", String.class)
        .records()
        .unsettled(null, 100)
        .records();
  }

  private void expectRefusedAndUndone(Answer answer) {
    assertThat(answer.outcome() + " " + answer.text()).isEqualTo("402 milk");
    assertThat(provider.effects).isEqualTo(UNDONE);
    assertThat(listed()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"/delegate", "/own"})
  void refusalIsUndoneBeforeItIsAnswered(String path) {
    Http request = APP.post(path + "?item=milk");

    expectRefusedAndUndone(request.send());
    assertThat(request.send().outcome()).isEqualTo("402 replay");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/delegate", "/own"})
  void retryFinishesAnUndoThatWasCutOff(String path) {
    Http request = APP.post(path + "?item=milk");
    semel.cutOffDuring("refund");
    assertThat(request.send().outcome()).isEqualTo("503 interrupted");

    expectRefusedAndUndone(request.send());
  }

  @Test
  void nodeFinishesAnUndoThatFailed() {
    Http request = APP.post("/delegate?item=milk");
    provider.down.add("release");
    assertThat(request.send().outcome()).isEqualTo("503 interrupted");

    provider.down.clear();
    until(() -> provider.effects.equals(UNDONE));

    expectRefusedAndUndone(request.settle());
  }

  @ParameterizedTest
  @ValueSource(strings = {"/delegate", "/own"})
  void refusalMissingFromFailOnEndsRunThatDidNothing(String path) {
    Http request = APP.post(path + "?item=gold");

    assertThat(APP.story(request, request)).startsWith("402, 402 replay");
    assertThat(listed()).isEmpty();
  }

  @Test
  void commandWithTheTimeInItStillGetsItsResult() {
    Http request = APP.post("/delegate?item=tea");
    semel.cutOffAfter("hold");
    assertThat(request.send().outcome()).isEqualTo("503 interrupted");
    semel.resume();

    assertThat(request.send().outcome()).isEqualTo("200");
    assertThat(provider.effects).containsExactly("hold", "charge");
  }
}

package dev.semel.webflux;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.semel.Attempt;
import dev.semel.StepFinding;
import dev.semel.spring.Idempotent;
import dev.semel.spring.reactive.ReactiveSteps;
import io.micrometer.observation.Observation;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.http.HttpStatus;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Resumable handlers. A header says where this try fails, and how. */
@RestController
@CrossOrigin("https://shop.example")
@RequestMapping("/transfers")
class Transfers {
  /** The keys that the steps were given. */
  final List<String> calls = new CopyOnWriteArrayList<>();

  /** The spans in which their work ran. */
  final List<String> spansOfWork = new CopyOnWriteArrayList<>();

  private final App.Runs runs;
  private final Billing billing;

  Transfers(App.Runs runs, Billing billing) {
    this.runs = runs;
    this.billing = billing;
  }

  @Idempotent(unknownOutcome = "resume", failOn = Orders.Withdrawn.class)
  @PostMapping("/{gate}")
  Mono<String> send(
      @RequestBody Orders.Payment payment,
      @PathVariable String gate,
      @RequestHeader(name = "X-Fail", defaultValue = "") String fail,
      Attempt attempt) {
    if (fail.equals("first denied")) {
      return failure("first", fail).thenReturn("");
    }
    ReactiveSteps steps = ReactiveSteps.of(attempt).harmlessOn(ConnectException.class);
    return steps
        .idempotent(
            "charge",
            new TypeReference<List<Long>>() {},
            key -> call(key, "charge", fail).thenReturn(List.of(7L)))
        .delayUntil(charge -> runs.gate(gate).then(failure("between", fail)))
        .delayUntil(
            charge ->
                steps.idempotent(
                    "empty", String.class, key -> call(key, "empty", fail).then(Mono.empty())))
        .flatMap(
            charge ->
                steps
                    .atMostOnce(
                        "mail",
                        String.class,
                        key -> call(key, "mail", fail).thenReturn("sent"),
                        key ->
                            fail.equals("found")
                                ? Mono.just(StepFinding.done("found"))
                                : Mono.empty())
                    .map(mail -> charge.get(0) + 1 + " " + mail));
  }

  @Idempotent(unknownOutcome = "resume")
  @PostMapping("/blocking")
  Mono<String> blocking(@RequestParam String kind, Attempt attempt) {
    return Mono.fromCallable(
            () ->
                kind.equals("transaction")
                    ? attempt
                        .steps()
                        .inTransaction("write", String.class, connection -> runs.next())
                    : attempt.steps().idempotent("call", String.class, key -> runs.next()))
        .subscribeOn(kind.equals("on-loop") ? Schedulers.immediate() : Schedulers.boundedElastic())
        .onErrorResume(IllegalStateException.class, refusal -> Mono.just(refusal.getMessage()));
  }

  /** Its own run is not resumable, and it calls an operation that is, after a change of threads. */
  @Idempotent
  @PostMapping("/by-operation")
  Mono<String> byOperation(Attempt attempt) {
    return Mono.delay(Duration.ofMillis(1))
        .flatMap(tick -> billing.lateTransfer(attempt.derivedKey(), "note", null));
  }

  private Mono<Void> call(String key, String step, String fail) {
    runs.next();
    calls.add(step + " " + key);
    return Mono.delay(Duration.ofMillis(1))
        .then(
            Mono.deferContextual(
                context -> Mono.just(context.<Observation>get("micrometer.observation"))))
        .doOnNext(span -> spansOfWork.add(span.getContext().getContextualName()))
        .then(failure(step, fail));
  }

  private static Mono<Void> failure(String place, String fail) {
    if (!fail.startsWith(place + " ")) {
      return Mono.empty();
    }
    return Mono.error(
        switch (fail.substring(place.length() + 1)) {
          case "status" -> new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED);
          case "advised" -> new Orders.Declined();
          case "stock" -> new Orders.OutOfStock("");
          case "denied" -> new AccessDeniedException("Not yours");
          case "final" -> new Orders.Withdrawn();
          case "harmless" -> new ConnectException();
          default -> new IllegalStateException();
        });
  }
}

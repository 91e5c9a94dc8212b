package dev.semel.spring.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Attempt;
import dev.semel.Outcome;
import dev.semel.ResumableOperation;
import dev.semel.Semel;
import dev.semel.store.StoredRecord;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Leaves runs of each kind for an operator, in Spring MVC and in WebFlux alike. */
@RestController
class Payouts {
  /** A step's name may hold a customer's text. */
  static final String MAIL = "mail <img src=x id=injected> \"to\" Zoë";

  final ResumableOperation<String, String> operation;
  final Map<String, String> mailKeys = new ConcurrentHashMap<>();

  private final Map<String, List<String>> calls = new ConcurrentHashMap<>();
  private final Map<String, String> failingSteps = new ConcurrentHashMap<>();
  private final App.Runs runs;

  Payouts(Semel semel, App.Runs runs) {
    this.runs = runs;
    operation =
        semel
            .resumable(
                "payout",
                String.class,
                String.class,
                (key, attempt) -> {
                  attempt.steps().idempotent("open", stepKey -> call(key, "open"));
                  try {
                    attempt
                        .steps()
                        .idempotent(
                            "bonus",
                            stepKey -> {
                              throw new IllegalStateException("There is no bonus");
                            });
                  } catch (IllegalStateException none) {
                    // The run goes on without it.
                  }
                  attempt.steps().idempotent("charge", stepKey -> call(key, "charge"));
                  return attempt
                      .steps()
                      .atMostOnce(
                          MAIL,
                          String.class,
                          stepKey -> {
                            mailKeys.put(key, stepKey);
                            return call(key, MAIL);
                          });
                })
            .with("max-resumes", "0");
  }

  /** A run of the operation that waits for an operator. */
  record CutOff(String key, String reference) {}

  CutOff failAt(String step) {
    String key = UUID.randomUUID().toString();
    failingSteps.put(key, step);
    assertThatThrownBy(() -> operation.run(key, key)).isInstanceOf(RuntimeException.class);
    return new CutOff(key, operation.records().reference(key));
  }

  /** Waits for a node to finish the run, and gives its result and the calls that were made. */
  List<String> whenFinished(CutOff run) {
    until(
        () ->
            operation.records().find(run.reference()).orElseThrow().state()
                == StoredRecord.State.COMPLETED);
    var done = (Outcome.Done<String>) operation.run(run.key(), run.key());
    return Stream.concat(calls.get(run.key()).stream(), Stream.of(done.result())).toList();
  }

  @PostMapping("/pay/doubt")
  String doubt(Attempt attempt) {
    attempt.declareUnknown();
    return runs.next();
  }

  @PostMapping("/pay/throw")
  String fail() {
    throw new UnsupportedOperationException(runs.next());
  }

  @PostMapping("/pay/well")
  String succeed() {
    return runs.next();
  }

  @ExceptionHandler(UnsupportedOperationException.class)
  ResponseEntity<String> sorry() {
    return ResponseEntity.internalServerError().body("Sorry");
  }

  private String call(String key, String step) {
    calls.computeIfAbsent(key, unused -> new CopyOnWriteArrayList<>()).add(step);
    if (failingSteps.remove(key, step)) {
      throw new IllegalStateException("The provider timed out");
    }
    return "sent";
  }
}

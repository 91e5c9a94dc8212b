package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Attempt;
import dev.semel.Outcome;
import dev.semel.RecordStatus;
import dev.semel.RunCancelledException;
import dev.semel.RunFilter;
import dev.semel.Semel;
import dev.semel.StepStatus;
import dev.semel.Steps;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import dev.semel.servlet.Caller;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.servlet.Records;
import dev.semel.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A refusal undoes a run, and nothing is given up or repeated that may have taken effect. */
@Tag(Tier.QUICK)
class UndoTest extends StoreTest {
  static class NoStock extends RuntimeException {}

  private final List<String> effects = new CopyOnWriteArrayList<>();
  private final Map<String, RuntimeException> faults = new ConcurrentHashMap<>();
  private Nodes nodes;

  @BeforeEach
  void openStore() {
    nodes = closing(new Nodes(SharedStores.named(store)));
  }

  private void act(String effect) {
    RuntimeException fault = faults.get(effect);
    if (fault != null) {
      throw fault;
    }
    effects.add(effect);
  }

  private String order(String id, Attempt attempt) {
    Steps steps = attempt.steps();
    steps.idempotent("reserve", key -> act("reserve"));
    steps.undo("release", key -> act("release"));
    steps.idempotent("charge", key -> act("charge"));
    steps.undo("refund", key -> act("refund"));
    act("decide");
    steps.idempotent("ship", key -> act("ship"));
    return "shipped";
  }

  @Test
  void anotherNodeFinishesTheUndoingAndTheRunNeverGoesForwardAgain() {
    var operation = nodes.byCalls(this::order).failingOn(NoStock.class);
    faults.putAll(Map.of("ship", new NoStock(), "release", new IllegalStateException("down")));

    assertThat(operation.run("k", "k")).isInstanceOf(Outcome.InProgress.class);
    assertThat(Nodes.awaitOperator(operation, "k").cause().orElseThrow()).contains("being undone");
    faults.clear();
    var other =
        nodes
            .start()
            .resumable("pay", String.class, String.class, this::order)
            .failingOn(NoStock.class);
    assertThat(other.records().resume(other.records().reference("k"))).isTrue();
    Nodes.awaitFinished(other, "k");

    assertThatThrownBy(() -> operation.run("k", "k")).isInstanceOf(NoStock.class);
    assertThat(effects)
        .containsExactly("reserve", "charge", "decide", "refund", "decide", "release");
  }

  @Test
  void stepThatTimedOutIsSettledBeforeTheRunIsUndone() {
    var operation =
        nodes
            .byCalls(
                (id, attempt) -> {
                  try {
                    return order(id, attempt);
                  } catch (UncheckedIOException timeout) {
                    throw new NoStock();
                  }
                })
            .failingOn(NoStock.class);
    faults.putAll(
        Map.of("charge", new UncheckedIOException(new IOException()), "decide", new NoStock()));

    assertThat(operation.run("k", "k")).isInstanceOf(Outcome.InProgress.class);
    assertThat(operation.records().cancel(operation.records().reference("k"))).isFalse();
    assertThat(effects).containsExactly("reserve");
    faults.remove("charge");

    assertThatThrownBy(() -> operation.run("k", "k")).isInstanceOf(NoStock.class);
    assertThat(effects).containsExactly("reserve", "charge", "refund", "release");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void refusalThatWrapsATimeoutDoesNotShowThatTheFirstStepDidNothing(boolean withinStep) {
    Runnable charge = () -> act("charge");
    var operation =
        nodes
            .byCalls(
                (id, attempt) -> {
                  Steps steps = attempt.steps();
                  refusing(
                          () ->
                              steps.idempotent(
                                  "charge", key -> (withinStep ? refusing(charge) : charge).run()))
                      .run();
                  return "paid";
                })
            .failingOn(NoStock.class);

    faults.put("charge", new UncheckedIOException(new ConnectException()));
    assertThatThrownBy(() -> operation.run("never sent", "k")).isInstanceOf(NoStock.class);

    faults.put("charge", new UncheckedIOException(new SocketTimeoutException()));
    assertThat(operation.run("k", "k")).isInstanceOf(Outcome.InProgress.class);
    faults.put("charge", new UncheckedIOException(new ConnectException()));
    assertThat(operation.run("k", "k")).isInstanceOf(Outcome.InProgress.class);
    faults.clear();
    assertThat(operation.run("k", "k")).isEqualTo(new Outcome.Done<>("paid", false));
  }

  @Test
  void stepThatTimedOutIsNotGivenUpForAFallback() {
    var operation =
        nodes.byCalls(
            (id, attempt) -> {
              for (int call = 0; call < 2; call++) {
                try {
                  attempt.steps().idempotent("charge", key -> act("charge"));
                  return "paid";
                } catch (UncheckedIOException | IllegalStateException e) {
                  faults.put("charge", new IllegalStateException("busy"));
                }
              }
              attempt.steps().idempotent("elsewhere", key -> act("elsewhere"));
              return "paid elsewhere";
            });
    faults.put("charge", new UncheckedIOException(new SocketTimeoutException()));
    assertThatThrownBy(() -> operation.run("k", "k")).hasMessageContaining("stops here");
    faults.clear();

    assertThat(operation.run("k", "k")).isEqualTo(new Outcome.Done<>("paid", false));
    assertThat(effects).containsExactly("charge");
  }

  private static void awaitCancelled(Callable<Outcome<String>> call) {
    assertThatThrownBy(() -> until(call, outcome -> !(outcome instanceof Outcome.InProgress)))
        .isInstanceOf(RunCancelledException.class);
  }

  private static Runnable refusing(Runnable work) {
    return () -> {
      try {
        work.run();
      } catch (UncheckedIOException e) {
        throw (NoStock) new NoStock().initCause(e);
      }
    };
  }

  @Test
  void cancelWaitsWhileTheUndoOfACallMayBeMissing() {
    Semel node = nodes.start(nodes.builder().set("max-resumes", "0"));
    var booking =
        node.resumable("book", String.class, Boolean.class, (id, attempt) -> effects.add("book"));
    var operation =
        node.resumable(
            "trip",
            String.class,
            String.class,
            (id, attempt) -> {
              attempt.steps().idempotent("charge", key -> act("charge"));
              attempt.steps().undo("refund", key -> act("refund"));
              booking.run(attempt.derivedKey(), id);
              act("decide");
              attempt.steps().undo("unbook", key -> act("unbook"));
              return "booked";
            });
    faults.put("decide", new IllegalStateException("down"));
    assertThatThrownBy(() -> operation.run("k", "k")).hasMessage("down");
    assertThat(operation.records().cancel(operation.records().reference("k"))).isTrue();

    assertThat(operation.run("k", "k")).isInstanceOf(Outcome.InProgress.class);
    faults.clear();

    awaitCancelled(() -> operation.run("k", "k"));
    assertThat(effects).containsSubsequence("unbook", "refund");
  }

  @Test
  void cancelUndoesARunWhoseCodeStillThrows() {
    var operation = nodes.byCalls(this::order);
    faults.put("decide", new IllegalStateException("a bug"));
    assertThatThrownBy(() -> operation.run("k", "k")).hasMessage("a bug");

    assertThat(operation.records().cancel(operation.records().reference("k"))).isTrue();

    awaitCancelled(() -> operation.run("k", "k"));
    assertThat(effects).containsExactly("reserve", "charge", "refund", "release");
  }

  @ParameterizedTest
  @ValueSource(strings = {"call, step", "call within step, step", "call, call"})
  void noFallbackRunsWhileACalledOperationMayStillPay(String shape) {
    Semel node = nodes.start(nodes.builder().set("max-resumes", "0"));
    var inner = node.resumable("inner", String.class, String.class, this::order);
    var other =
        node.resumable(
            "other", String.class, Boolean.class, (id, attempt) -> effects.add("elsewhere"));
    var outer =
        node.resumable(
            "outer",
            String.class,
            String.class,
            (id, attempt) -> {
              try {
                if (shape.contains("within")) {
                  attempt.steps().idempotent("pay", key -> inner.run(key, id));
                } else {
                  inner.run(attempt.derivedKey(), id);
                }
              } catch (IllegalStateException failed) {
                if (shape.endsWith("call")) {
                  other.run(attempt.derivedKey(), id);
                } else {
                  attempt.steps().idempotent("elsewhere", key -> act("elsewhere"));
                }
              }
              return "paid";
            });
    faults.put("ship", new IllegalStateException("down"));

    assertThatThrownBy(() -> outer.run("k", "k")).hasMessageContaining("stops here");
    faults.clear();

    assertThat(outer.run("k", "k")).isEqualTo(new Outcome.Done<>("paid", false));
    assertThat(effects).containsOnlyOnce("charge", "ship").doesNotContain("elsewhere");
  }

  @Test
  void operatorCancels() {
    var operation = nodes.byCalls(this::order);
    faults.put("decide", new IllegalStateException("down"));
    assertThatThrownBy(() -> operation.run("k", "k")).hasMessage("down");
    faults.clear();

    assertThat(operation.records().cancel(operation.records().reference("k"))).isTrue();

    for (int call = 0; call < 2; call++) {
      awaitCancelled(() -> operation.run("k", "k"));
    }
    assertThat(effects).containsExactly("reserve", "charge", "decide", "refund", "release");
  }

  @Test
  void stepThatAnEarlierTryMayHaveDoneIsGivenUpOnlyOnItsFinalAnswer() {
    var operation =
        nodes.byCalls(
            (id, attempt) -> {
              try {
                attempt.steps().finalOn(NoStock.class).idempotent("charge", key -> act("charge"));
              } catch (IllegalStateException | NoStock turnedAway) {
                attempt.steps().idempotent("elsewhere", key -> act("elsewhere"));
              }
              return "paid";
            });
    faults.put("charge", new UncheckedIOException(new IOException()));
    assertThatThrownBy(() -> operation.run("k", "k")).isInstanceOf(UncheckedIOException.class);

    faults.put("charge", new IllegalStateException("busy"));
    assertThatThrownBy(() -> operation.run("k", "k")).hasMessageContaining("stops here");
    assertThat(effects).isEmpty();

    faults.put("charge", new NoStock());
    assertThat(operation.run("k", "k")).isEqualTo(new Outcome.Done<>("paid", false));
    assertThat(effects).containsExactly("elsewhere");
  }

  @Test
  void idempotentStepIsInDoubtOnceItsProviderMayHaveForgottenTheKey() {
    var operation =
        nodes.byCalls(
            (id, attempt) -> {
              attempt.steps().keyKeptFor(Duration.ZERO).idempotent("charge", key -> act("charge"));
              return "paid";
            });
    faults.put("charge", new IllegalStateException("timeout"));
    assertThatThrownBy(() -> operation.run("k", "k")).hasMessage("timeout");
    faults.clear();

    assertThat(operation.run("k", "k")).isInstanceOf(Outcome.Unknown.class);
    assertThat(Nodes.awaitOperator(operation, "k").steps())
        .singleElement()
        .matches(StepStatus::isInDoubt);
    assertThat(effects).isEmpty();
  }

  @Test
  void refusalOfCalledOperationThatComesBackAsAnotherTypeStopsItsCaller() {
    Semel node = nodes.start(nodes.builder().set("max-resumes", "0"));
    class Sold extends NoStock {}
    var book =
        node.resumable(
                "book",
                String.class,
                String.class,
                (id, attempt) -> {
                  throw new Sold();
                })
            .failingOn(NoStock.class);
    var rent =
        node.resumable(
            "rent",
            String.class,
            String.class,
            (id, attempt) -> {
              attempt.steps().idempotent("deposit", key -> act("deposit"));
              try {
                return book.run(id, id).toString();
              } catch (NoStock sold) {
                act("decide");
                attempt.steps().idempotent("return", key -> act("return"));
                return "returned";
              }
            });
    faults.put("decide", new IllegalStateException("down"));
    assertThatThrownBy(() -> rent.run("k", "k")).hasMessage("down");

    assertThat(rent.run("k", "k")).isInstanceOf(Outcome.Unknown.class);
    assertThat(Nodes.awaitOperator(rent, "k").cause().orElseThrow())
        .contains("book", "cannot be made again");
  }

  @Test
  void requestThatHandsOverIsNeverListedAndItsRetryGetsTheResultWhateverItsArguments() {
    Store shared = SharedStores.named(store);
    nodes = closing(new Nodes(shared));
    var operation = nodes.byCalls(this::order);
    Site site =
        site(
            Site.settings(
                    "routes.orders.paths=/orders",
                    "routes.orders.unknown-outcome=delegate",
                    "sweep-interval=20ms")
                .store(shared)
                .namespace(nodes.namespace));
    site.handler =
        (request, response) -> {
          Attempt attempt = IdempotencyFilter.attempt(request).orElseThrow();
          Outcome<String> outcome =
              operation.run(attempt.derivedKey(), UUID.randomUUID().toString());
          response.getWriter().print(((Outcome.Done<String>) outcome).result());
        };
    Http request = site.post().key("order-7");
    faults.put("ship", new IllegalStateException("down"));

    Answer first = request.send();
    assertThat(first.outcome()).isEqualTo("503 interrupted");
    assertThat(site.guard.records().unsettled(null, 10).records())
        .singleElement()
        .matches(RecordStatus::isOperation)
        .extracting(RecordStatus::reference)
        .isEqualTo(first.json().path("reference").asText());
    Records records = site.guard.records();
    String ofRequest = records.reference(Caller.anonymous(), "order-7");
    assertThat(List.of("order-7", ofRequest, "order-8"))
        .map(text -> records.unsettled(RunFilter.all().matching(text), null, 10).records().size())
        .containsExactly(1, 1, 0);
    assertThat(records.find(ofRequest).flatMap(RecordStatus::cause).orElseThrow())
        .contains("handed its work to an operation");
    assertThat(outcomes(request.json("{}"), request))
        .containsExactly("422 key-reused", "503 interrupted");
    faults.clear();

    assertThat(outcomes(request, request)).containsExactly("200", "200 replay");
    assertThat(site.guard.records().unsettled(null, 10).records()).isEmpty();
    assertThat(effects)
        .filteredOn(effect -> !effect.equals("decide"))
        .containsExactly("reserve", "charge", "ship");

    site.handler = (in, response) -> operation.run("another key", "k");
    assertThat(site.post().send().status()).isEqualTo(503);
    assertThat(effects).containsOnlyOnce("reserve");
  }
}

package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.RecordStatus;
import dev.semel.Steps;
import dev.semel.memory.MemoryStore;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import dev.semel.rig.Wait;
import dev.semel.servlet.Finding;
import dev.semel.servlet.IdempotencyFilter;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServletRequest;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the client of a resumable run is told, in every container. */
@Tag(Tier.QUICK)
class ResumedRequestsTest extends ContainerTest {
  private static final String INTERRUPTED = "503 interrupted";
  private static final String ADVISED =
      "org.springframework.web.servlet.DispatcherServlet.EXCEPTION";

  private final AtomicInteger charges = new AtomicInteger();

  private Site resuming(String... more) {
    return site(
        Stream.concat(
                Stream.of(
                    "routes.a.paths=/orders/**",
                    "routes.a.unknown-outcome=resume",
                    "routes.a.fail-on=java.lang.ArithmeticException"),
                Stream.of(more))
            .toArray(String[]::new));
  }

  private static Steps stepsOf(HttpServletRequest request) {
    return IdempotencyFilter.attempt(request).orElseThrow().steps();
  }

  private Handler charging(Handler then) {
    return (request, response) -> {
      stepsOf(request).atMostOnce("charge", Integer.class, key -> charges.incrementAndGet());
      then.handle(request, response);
    };
  }

  /** Makes a status of any exception, as an advice does. */
  private static Handler advised(int status, Handler handler) {
    return (request, response) -> {
      try {
        handler.handle(request, response);
      } catch (RuntimeException e) {
        request.setAttribute(ADVISED, e);
        response.setStatus(status);
        response.setHeader("ETag", "\"1\"");
        response.setContentType("text/plain");
        response.getWriter().print("your fault");
        response.flushBuffer();
      }
    };
  }

  @Test
  void unfinishedRunGivesNoRefusalAndItsRetryFinishesIt() {
    Site site = resuming();
    Http request = site.post().header("Origin", "https://a.example");
    site.handler = charging(Handler.AS_TOLD);
    assertThat(
            outcomes(
                request.header("X-Status", "throw"),
                request.header("X-Status", "429"),
                request.header("X-Status", "502")))
        .containsExactly(INTERRUPTED, INTERRUPTED, "502");

    site.handler = (in, out) -> out.sendError(404);
    assertThat(request.send().outcome()).isEqualTo(INTERRUPTED);

    site.handler = advised(400, charging(Handler.AS_TOLD));
    Answer replaced = request.header("X-Status", "throw").send();
    assertThat(replaced.outcome()).isEqualTo(INTERRUPTED);
    assertThat(replaced.header("Retry-After")).isEqualTo("1");
    assertThat(replaced.header("Access-Control-Allow-Origin")).isEqualTo("https://a.example");
    assertThat(replaced.header("ETag")).isEmpty();

    twice(site, request);
    assertThat(charges).hasValue(1);
  }

  @Test
  void asyncHandlerGivesNoRefusalEither() {
    Site site = resuming();
    site.handler =
        (request, response) -> {
          AsyncContext async = request.startAsync();
          async.start(
              () -> {
                try {
                  stepsOf(request)
                      .idempotent(
                          "charge",
                          key -> {
                            throw new IllegalStateException();
                          });
                } catch (IllegalStateException caught) {
                  response.setStatus(400);
                }
                async.complete();
              });
        };

    assertThat(site.post().send().outcome()).isEqualTo(INTERRUPTED);
  }

  @Test
  void answerAfterStepsIsFinalEvenForFieldKeyAndRefusalBeforeThemIsOrdinary() {
    Site site = resuming("routes.a.key-fields=/id", "routes.a.scope=global");
    Http request = site.post().json("{\"id\":1}");
    site.handler = Handler.AS_TOLD;
    assertThat(request.header("X-Status", "400").send().outcome()).isEqualTo("400");

    site.handler = charging(Handler.AS_TOLD);
    assertThat(outcomes(request.header("X-Status", "402"), request, request.json("{}")))
        .containsExactly("402", "402 replay", "400 key-missing");
    assertThat(Http.post(resuming().port, "/orders").send().outcome()).isEqualTo("400 key-missing");
  }

  @Test
  void listedExceptionIsFinal() {
    Site site = resuming();
    Handler failing =
        charging(
            (request, response) -> {
              throw new ArithmeticException("no funds");
            });
    site.handler = advised(422, failing);
    assertThat(twice(site, site.post()).status()).isEqualTo(422);

    site.handler = failing;
    Http escaping = site.post();
    assertThat(outcomes(escaping, escaping)).containsExactly("500", "500 replay");
    assertThat(site.guard.records().unsettled(null, 10).records()).as("the 5xx").hasSize(1);
  }

  @Test
  void stepInDoubtIsNamedAndNoReconcilerStartsTheRunOver() {
    Site site =
        site(
            container,
            Site.settings("routes.a.paths=/orders", "routes.a.unknown-outcome=resume")
                .reconciler((attempt, request) -> Finding.notDone()));
    site.handler =
        advised(
            400,
            (request, response) ->
                response
                    .getWriter()
                    .print(
                        stepsOf(request)
                            .atMostOnce(
                                "mail",
                                String.class,
                                key -> {
                                  throw new IllegalStateException("" + charges.incrementAndGet());
                                })));
    Http request = site.post();
    assertThat(request.send().outcome()).isEqualTo("500 outcome-unknown");
    JsonNode problem = request.send().json();

    assertThat(problem.path("step").asText()).isEqualTo("mail");
    assertThat(
            site.guard
                .records()
                .resolveStep(problem.path("reference").asText(), "mail", "\"sent\""))
        .isTrue();
    assertThat(request.send().text()).isEqualTo("sent");
    assertThat(charges).hasValue(1);
  }

  @Test
  void requestLearnsTheFateOfItsOperationAndNoneOfItIsStored() {
    Nodes nodes = closing(new Nodes(MemoryStore.create()));
    var link = new Link(nodes.store);
    var mode = new AtomicReference<>("throw");
    var transfer =
        nodes
            .start(link)
            .resumable(
                "pay",
                String.class,
                String.class,
                (order, attempt) -> {
                  attempt
                      .steps()
                      .atMostOnce("charge", Integer.class, key -> charges.incrementAndGet());
                  return switch (mode.get()) {
                    case "throw" -> throw new IllegalStateException();
                    case "wait" -> {
                      mode.set("waiting");
                      Wait.on(gate);
                      throw new IllegalStateException();
                    }
                    case "doubt" ->
                        attempt
                            .steps()
                            .atMostOnce(
                                "mail",
                                String.class,
                                key -> {
                                  throw new IllegalStateException();
                                });
                    default -> attempt.steps().atMostOnce("mail", String.class, key -> "sent");
                  };
                })
            .with("max-resumes", "0")
            .with("lease", "30s");
    Site site = resuming();
    site.handler = advised(400, (in, out) -> out.getWriter().print(transfer.run("k", "a")));
    Http request = site.post();
    assertThat(request.send().outcome()).isEqualTo(INTERRUPTED);

    mode.set("wait");
    CompletableFuture<?> other =
        CompletableFuture.runAsync(() -> transfer.run("k", "a")).exceptionally(thrown -> null);
    until(() -> mode.get().equals("waiting"));
    assertThat(request.send().outcome()).isEqualTo("409 in-progress");
    gate.countDown();
    other.join();

    link.fail("claim", 0, false);
    assertThat(request.send().outcome()).isEqualTo("503 store-unavailable");

    mode.set("doubt");
    Answer doubt = request.send();
    assertThat(doubt.outcome()).isEqualTo("500 outcome-unknown");
    mode.set("fine");
    assertThat(transfer.records().forgetStep(doubt.json().path("reference").asText(), "mail"))
        .isTrue();

    Nodes.awaitFinished(transfer, "k");
    assertThat(twice(site, request).text()).contains("sent");
    assertThat(charges).hasValue(1);
  }

  @Test
  void operationThatIsCalledOnAnotherThreadIsKnownByTheDerivedKey() {
    var transfer =
        closing(new Nodes(MemoryStore.create()))
            .byCalls(
                (order, attempt) -> {
                  attempt.steps().idempotent("charge", key -> {});
                  throw new IllegalStateException();
                });
    Site site = resuming();
    Handler calling =
        (in, out) -> {
          String key = IdempotencyFilter.attempt(in).orElseThrow().derivedKey();
          CompletableFuture.runAsync(() -> transfer.run(key, "a")).join();
        };
    site.handler = advised(400, calling);
    Http request = site.post();
    assertThat(request.send().outcome()).isEqualTo(INTERRUPTED);

    site.handler =
        advised(
            402,
            (in, out) -> {
              throw new ArithmeticException("listed, but thrown before the call");
            });
    assertThat(request.send().outcome()).isEqualTo(INTERRUPTED);
  }

  @Test
  void refusalThatIsMissingFromFailOnEndsRunThatHasDoneNothing() {
    var transfer =
        closing(new Nodes(MemoryStore.create()))
            .byCalls(
                (order, attempt) ->
                    attempt
                        .steps()
                        .harmlessOn(IllegalStateException.class)
                        .idempotent(
                            "debit",
                            String.class,
                            key -> {
                              charges.incrementAndGet();
                              throw new IllegalStateException("no funds");
                            }));
    Site site = resuming();
    Handler calling = (in, out) -> transfer.run(in.getHeader("Idempotency-Key"), "a");

    site.handler = advised(402, calling);
    assertThat(twice(site, site.post().key("refused")).status()).isEqualTo(402);
    site.handler = advised(429, calling);
    assertThat(site.post().key("busy").send().outcome()).isEqualTo(INTERRUPTED);

    assertThatThrownBy(() -> transfer.run("refused", "a")).hasMessageContaining("no funds");
    assertThat(transfer.records().unsettled(null, 10).records())
        .extracting(RecordStatus::reference)
        .containsExactly(transfer.records().reference("busy"));
    assertThat(charges).hasValue(2);
  }

  @Test
  void routeThatDoesNotResumeKeepsItsKeyOnceItHasCalledResumableOperation() {
    var transfer =
        closing(new Nodes(MemoryStore.create()))
            .byCalls(
                (order, attempt) -> {
                  attempt.steps().idempotent("charge", key -> {});
                  if (order.equals("throw")) {
                    throw new IllegalStateException();
                  }
                  return order;
                });
    Site site = site();
    site.handler =
        advised(
            400,
            (in, out) -> {
              var unused = transfer.run(in.getHeader("Idempotency-Key"), in.getHeader("X-Order"));
              out.setStatus(429);
            });
    Http finished = site.post().header("X-Order", "fine");
    Http unfinished = site.post().header("X-Order", "throw");

    assertThat(outcomes(finished, finished, unfinished, unfinished))
        .containsExactly("429", "429 replay", "500 outcome-unknown", "500 outcome-unknown");
  }
}

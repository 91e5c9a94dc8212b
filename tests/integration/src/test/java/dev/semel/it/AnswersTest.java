package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Decision;
import dev.semel.Listener;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import dev.semel.rig.Wait;
import dev.semel.servlet.IdempotencyFilter;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponseWrapper;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(Tier.QUICK)
class AnswersTest extends StoreTest {
  @Test
  void retryIsReplayedAndNewKeyRuns() {
    Site site = site();

    assertThat(twice(site, site.post()).text()).isNotEqualTo(twice(site, site.post()).text());
  }

  @Test
  void everyPartOfTheRequestCounts() {
    Site site = site();
    Http first = site.post();
    first.send();

    assertThat(
            outcomes(
                first.json("{}"),
                first.at("/refunds"),
                first.at("/orders?a=1"),
                first.method("PATCH"),
                first.header("If-Match", "\"1\""),
                first.header("Content-Type", "application/merge-patch+json")))
        .containsOnly("422 key-reused");
    assertThat(site.runs()).isOne();
  }

  @Test
  void duplicateOfRunningRequestGets409AndAnotherRequest422() {
    Site site = site();
    site.handler = Handler.CREATES.after(gate);
    Http request = site.post();
    var first = site.begin(request);

    Answer duplicate = request.send();
    assertThat(duplicate.json().properties())
        .extracting(Map.Entry::getKey)
        .containsExactly("type", "title", "status", "code", "detail", "error");
    assertThat(duplicate.header("Retry-After")).isEqualTo("1");
    assertThat(outcomes(request, request.json("{}")))
        .containsExactly("409 in-progress", "422 key-reused");
    gate.countDown();
    expectReplay(first.join(), request.send());
  }

  @Test
  void waitersAllGetTheOneResponse() {
    Site site = site("wait=30s");
    Http request = site.post();

    assertThat(Wait.forAll(40, 40, i -> request.send().text())).containsOnly(request.send().text());
    assertThat(site.runs()).isOne();
  }

  @Test
  void waitEndsIn409() {
    Site site = site("wait=100ms");
    site.handler = Handler.CREATES.after(gate);
    Http request = site.post();
    var unused = site.begin(request);

    assertThat(request.send().outcome()).isEqualTo("409 in-progress");
  }

  @Test
  void waitersAreBounded() {
    Site site = site("wait=50s");
    site.handler = Handler.CREATES.after(gate);
    Http request = site.post();
    var unused = site.begin(request);
    List<CompletableFuture<Answer>> duplicates =
        Stream.generate(request::start).limit(105).toList();

    until(() -> duplicates.stream().filter(CompletableFuture::isDone).count() == 5);
    gate.countDown();
    assertThat(
            duplicates.stream()
                .collect(
                    Collectors.groupingBy(
                        answer -> answer.join().outcome(), Collectors.counting())))
        .isEqualTo(Map.of("201 replay", 100L, "409 in-progress", 5L));
  }

  @Test
  void badRequestsLeaveTheKeyUnspent() {
    Site site = site("missing-key=reject", "max-request=100");
    Http request = site.post().key("k");
    Http large = request.json("\"" + "x".repeat(99) + "\"");

    assertThat(
            outcomes(
                request.header("Idempotency-Key"),
                request.key(""),
                request.header("Idempotency-Key", "k", "j"),
                large,
                large.chunked(),
                request.json("1".repeat(100))))
        .containsExactly(
            "400 key-missing",
            "400 key-invalid",
            "400 key-invalid",
            "413 request-too-large",
            "413 request-too-large",
            "201");
  }

  @Test
  void errorsAreStoredUnlessTheyMeanThatNothingHappened() {
    Site site = site();
    for (String status : List.of("400", "404", "409", "500", "503")) {
      twice(site, site.post().header("X-Status", status));
    }
    for (String status : List.of("401", "403", "417", "421", "423", "425", "428", "429")) {
      Http request = site.post();
      site.handler =
          (in, out) -> {
            out.setHeader("WWW-Authenticate", "Bearer");
            Handler.AS_TOLD.handle(in, out);
          };
      assertThat(outcomes(request.header("X-Status", status), request))
          .containsExactly(status, "201");
    }
  }

  @Test
  void exceptionLeavesTheOutcomeUnknown() {
    Site site = site();
    Http request = site.post();

    assertThat(outcomes(request.header("X-Status", "throw"), request, request))
        .containsExactly("500", "500 outcome-unknown", "500 outcome-unknown");
    assertThat(site.runs()).isOne();
  }

  @Test
  void handlerCanFreeItsOwnKey() {
    Site site = site();
    site.handler =
        (request, response) -> {
          IdempotencyFilter.attempt(request).orElseThrow().release();
          Handler.AS_TOLD.handle(request, response);
        };
    Http request = site.post();

    assertThat(outcomes(request.header("X-Status", "throw"), request, request))
        .containsExactly("500", "201", "201");
  }

  @Test
  void responsePastItsLimitLeavesItsStatusAndLocation() {
    Site site = site("max-response=10");
    site.handler =
        (request, response) -> {
          response.setHeader("Location", "/orders/7");
          Handler.CREATES.handle(request, response);
        };
    Http request = site.post();

    assertThat(request.send().text()).hasSize(36);
    Answer again = request.send();
    assertThat(
            List.of(
                again.outcome(),
                again.header("Location"),
                again.json().path("originalStatus").toString()))
        .containsExactly("410 response-not-stored", "/orders/7", "201");
  }

  @Test
  void duplicatesCanBeRejectedOnOneRoute() {
    Site site =
        site(
            settings()
                .route(
                    "refunds",
                    route -> route.paths("/refunds").duplicate("reject").header("X-Refund")));
    Http refund =
        site.post().at("/refunds").header("X-Refund", "r").header("Idempotency-Key", "not read");

    assertThat(outcomes(refund, refund)).containsExactly("201", "422 duplicate");
    twice(site, site.post());
  }

  @Test
  void keyIsForgottenAfterItsRetention() {
    Site site = site("retention=200ms");
    Http request = site.post();
    request.send();
    pass(Duration.ofMillis(200));

    assertThat(request.send().outcome()).isEqualTo("201");
    assertThat(site.runs()).isEqualTo(2);
  }

  @Test
  void unguardedRequestIsNotWrapped() {
    Site site = site("exclude-paths=/refunds");
    site.handler =
        (request, response) ->
            response.setStatus(
                request instanceof ServletRequestWrapper
                        || response instanceof ServletResponseWrapper
                    ? 500
                    : 200);
    Http request = site.post();

    assertThat(
            outcomes(
                request.at("/refunds"),
                request.method("GET"),
                request.method("PUT"),
                request.method("PATCH").header("Idempotency-Key")))
        .containsOnly("200");
  }

  @Test
  void problemsTakeTheApplicationsShapeAndNavigationsItsErrorPage() {
    Site site =
        site(
            settings()
                .problemWriter(
                    (problem, request, response) ->
                        response.getWriter().print("no: " + problem.code())));
    Http bad = site.post().key("a b");

    assertThat(bad.send())
        .extracting(Answer::status, Answer::text)
        .containsExactly(400, "no: key-invalid");
    assertThat(bad.header("Sec-Fetch-Mode", "navigate").send().text())
        .startsWith("error page: The key holds a space");
  }

  @Test
  void listenerHearsEachDecisionAndCannotBreakOne() {
    List<String> heard = new CopyOnWriteArrayList<>();
    Site site =
        site(
            settings()
                .listener(
                    new Listener() {
                      @Override
                      public void decided(Decision decision, String route, String reference) {
                        heard.add(decision.code() + " " + route);
                        throw new IllegalStateException("a broken listener");
                      }

                      @Override
                      public void runEnded(String route, String reference) {
                        heard.add("ended");
                      }
                    }));
    twice(site, site.post());
    site.post().key("").send();

    assertThat(heard).containsExactly("run /**", "ended", "replay /**", "key-invalid /**");
  }
}

package dev.semel.webflux;

import static dev.semel.webflux.Uploads.noise;
import static dev.semel.webflux.Uploads.upload;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.rig.Wait;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Keys, comparisons, limits and refusals. */
@ExtendWith(LoopWatch.class)
class RequestsTest {
  private static final String BYTES = "application/octet-stream";

  private final App app = Shop.shared();
  private final String gate = UUID.randomUUID().toString();

  /** The files are unlinked as soon as they are open, so only the process knows of them. */
  static Set<String> openBodyFiles() {
    return Child.run(
            List.of(
                "sh",
                "-c",
                "ls -l /proc/%1$d/fd 2>&1 || lsof -p %1$d || true"
                    .formatted(ProcessHandle.current().pid())))
        .lines()
        .filter(line -> line.matches(".*semel-\\d+\\.body.*"))
        .collect(Collectors.toSet());
  }

  @Test
  void requestsAreComparedByValue() {
    Http json = app.post("/api/json");
    Http file = app.post("/api/upload");
    Http form = app.post("/api/form");

    assertThat(
            app.story(
                json,
                json.json("{ \"currency\":\"USD\", \"amount\":1200.0 }"),
                json.json("{\"amount\":1}")))
        .isEqualTo("201, 201 replay, 422 key-reused; ran 1");
    assertThat(
            app.story(
                upload(file, "a", noise(90_000)),
                upload(file, "b", noise(90_000)).header("X-Front", "parts"),
                upload(file, "a", noise(90_001))))
        .isEqualTo("200, 200 replay, 422 key-reused; ran 1");
    assertThat(
            app.story(
                form.form("name=a+b&item=1"),
                form.form("item=1&name=a%20b").header("X-Front", "form"),
                form.form("name=c&item=1").header("X-Front", "form")))
        .isEqualTo("200, 200 replay, 422 key-reused; ran 1");
  }

  @Test
  void bodyThatFilterHasDrainedEqualsNoOther() {
    Http request = app.post("/api/object").header("X-Front", "drain");

    assertThat(app.story(request, request.json("{}"))).isEqualTo("200, 422 key-reused; ran 1");
  }

  @Test
  void keysComeFromFieldsAndHashesToo() {
    Http keyless = Http.post(app.port(), "/api/fields/a").json("{\"id\":\"" + gate + "\"}");
    Http hashed = keyless.at("/api/object");

    assertThat(app.story(keyless, keyless, keyless.at("/api/fields/b")))
        .isEqualTo("200, 200 replay, 200; ran 2");
    assertThat(app.story(hashed, hashed)).isEqualTo("200, 422 duplicate; ran 1");
    assertThat(app.story(App.as("ann", hashed), App.as("ann", hashed), App.as("bob", hashed)))
        .isEqualTo("200, 422 duplicate, 200; ran 2");
  }

  @Test
  void resultThatCannotBeWrittenKeepsFieldKey() {
    Http request = Http.post(app.port(), "/api/fields/a").json("{\"id\":\"" + gate + "\"}");

    assertThat(app.story(request.header("Accept", "image/png"), request))
        .isEqualTo("406, 406 replay; ran 1");
  }

  @Test
  void noSpellingOfPathGoesRoundItsRoute() {
    for (String path : List.of("/api/fields/a%2Fb", "/%61pi/fields/a", "/api;v=1/fields;v=2/a")) {
      Http request = App.as("ann", app.post(path)).json("{\"id\":\"" + UUID.randomUUID() + "\"}");

      assertThat(app.story(request, request.newKey())).as(path).isEqualTo("200, 200 replay; ran 1");
    }
  }

  @Test
  void bodiesOverTheirLimitsAreRefusedAndLeaveNoFile() {
    Http request = app.post("/api/raw");
    Http large = request.body(BYTES, new byte[(2 << 20) + 1]);

    assertThat(
            app.story(
                large,
                large.chunked(),
                upload(request, "a", new byte[3 << 20]).chunked(),
                upload(request, "a", new byte[5 << 19])))
        .isEqualTo("413 request-too-large, ".repeat(3) + "200; ran 1");
    Wait.until(RequestsTest::openBodyFiles, Set::isEmpty);
  }

  @Test
  void largeBodyWaitsOnDisk() {
    int before = app.runs();
    CompletableFuture<Answer> answer =
        app.post("/api/slow/" + gate).body(BYTES, noise(100_000)).start();
    Wait.until(() -> app.runs() > before);

    assertThat(openBodyFiles()).isNotEmpty();
    app.open(gate);
    assertThat(answer.join().status()).isEqualTo(200);
    Wait.until(RequestsTest::openBodyFiles, Set::isEmpty);
  }

  @Test
  void duplicatesWaitForTheOneRun() {
    Http request = app.post("/api/patient/" + gate);
    int before = app.runs();
    List<CompletableFuture<Answer>> answers =
        IntStream.range(0, 30).mapToObj(i -> request.start()).toList();
    Wait.until(() -> app.runs() > before);

    app.open(gate);

    assertThat(answers.stream().map(answer -> answer.join().text()))
        .containsOnly("run " + (before + 1) + " is done");
    assertThat(app.runs()).isEqualTo(before + 1);
  }

  @Test
  void refusalsAndReplaysGetTheirOwnCorsHeaders() {
    Http first = app.post("/api/json").header("Origin", "https://shop.example");
    Http other = first.header("Origin", "https://other.example");
    first.send();

    assertThat(
            Stream.of(other, other.json("{}"), other.key("a b"))
                .map(Http::send)
                .map(
                    answer ->
                        answer.outcome() + " " + answer.header("Access-Control-Allow-Origin")))
        .containsExactly(
            "201 replay https://other.example",
            "422 key-reused https://other.example",
            "400 key-invalid https://other.example");
    assertThat(first.header("Origin").send().header("Access-Control-Allow-Origin")).isEmpty();
    Answer rejected = first.header("Origin", "https://evil.example").send();
    assertThat(rejected.outcome() + rejected.text()).isEqualTo("403");
  }

  @Test
  void browserIsRefusedWithTheErrorPage() {
    Http request =
        app.post("/api/json").header("Sec-Fetch-Mode", "navigate").header("Accept", "text/html");

    Answer refusal = request.key("a b").send();

    assertThat(refusal.status()).isEqualTo(400);
    assertThat(refusal.text()).contains("<html>", "visible ASCII");
  }

  @Test
  void fatalErrorEndsTheRun() {
    Http request = app.post("/api/throws/fatal/open");

    assertThat(app.story(request, request)).isEqualTo("500, 500 outcome-unknown; ran 1");
  }

  @Test
  void handlersGetTheirAttemptAndItsReferenceInTheLog() {
    assertThat(app.post("/api/attempt").key(gate).send().text()).isEqualTo(gate + " true");
    assertThat(app.post("/bare/attempt").key(gate).send().text()).isEqualTo("unguarded");
    assertThat(app.post("/api/function/key").key(gate + "f").send().text()).isEqualTo(gate + "f");
  }

  @Test
  void suspendHandlersRunOnce() {
    Http pay = app.post("/kotlin/pay/open").key(gate);
    Http nothing = app.post("/kotlin/nothing");

    assertThat(app.story(pay.json("{"), pay, pay, nothing, nothing))
        .isEqualTo("400, 200, 200 replay, 200, 200 replay; ran 2");
    assertThat(pay.send().json().path("key").asText()).isEqualTo(gate);
  }
}

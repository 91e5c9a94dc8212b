package dev.semel.resttests;

import static dev.semel.resttests.Application.heldId;
import static dev.semel.resttests.Application.id;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What must hold on every Jakarta REST runtime. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class RestContract {
  protected RedisServer redis;
  protected Application app;

  protected abstract Launcher launcher();

  /** Starts the servlet filter on this store, in front of a servlet that answers "servlet". */
  protected abstract AutoCloseable startServlet(int port, String store) throws Exception;

  @BeforeAll
  void start() {
    redis = RedisServer.start();
    app = launcher().start(redis.url());
  }

  @AfterAll
  void stop() {
    try (var store = redis;
        var application = app) {
      if (application != null) {
        System.out.println(application.process().output());
      }
    }
  }

  @Test
  void answersAsWithoutSemelAndReplaysThat() {
    assertAlike("json", request -> request);
    assertAlike("json", request -> request.header("X-Envelope", "yes"));
    assertAlike("json", request -> request.chunked());
    assertAlike("json;v=1", request -> request);
    assertAlike("plain", request -> request);
    assertAlike("plain", request -> request.json("{\"currency\":\"" + "é".repeat(100_000) + "\"}"));
    assertAlike("form?q=a%20b", request -> request.form("account=caf%C3%A9&other=1"));
    assertAlike("bytes", request -> request.body("application/octet-stream", new byte[300_000]));
    assertAlike("upload", request -> upload(request, "one", 200_000));
    assertAlike("signed", request -> request);
    assertAlike("empty", request -> request);
    assertAlike("returns/404", request -> request);
    assertAlike("throws/409", request -> request);
    assertAlike("stream?lines=100&type=text/csv", request -> request);
    assertAlike("stream?lines=3&type=application/x-ndjson", request -> request);
    assertAlike("suspended", request -> request);
    assertAlike("stage", request -> request);
    assertAlike("stage?fail=409", request -> request);
  }

  @Test
  void comparesBodiesByTheirValues() {
    String id = id();
    Http request = app.post("/on/json", id);
    assertThat(request.send().outcome()).isEqualTo("201");
    assertThat(request.json("{\"currency\":\"USD\", \"amount\":1200}").send().outcome())
        .isEqualTo("201 replay");
    assertThat(request.json("{\"amount\":7}").send().outcome()).isEqualTo("422 key-reused");
    assertThat(app.runs(id)).isOne();

    Http upload = app.post("/on/upload", id());
    assertThat(upload(upload, "one", 10).send().outcome()).isEqualTo("200");
    assertThat(upload(upload, "two", 10).send().outcome()).isEqualTo("200 replay");
    assertThat(upload(upload, "one", 11).send().outcome()).isEqualTo("422 key-reused");
  }

  @Test
  void filtersGiveTheReplayItsOwnHeaders() {
    Http request = app.post("/on/json", id());
    request.header("X-Request-Id", "first").header("Origin", "https://a.example").send();
    Answer replay = request.header("X-Request-Id", "second").send();
    assertThat(replay.outcome()).isEqualTo("201 replay");
    assertThat(replay.header("X-Request-Id")).isEqualTo("second");
    assertThat(replay.header("Access-Control-Allow-Origin")).isEmpty();
  }

  @Test
  void theCallerIsThePrincipalAndItsRolesAreChecked() {
    String id = id();
    Http request = app.post("/on/json", id);
    assertThat(request.header("Authorization").send().status()).isEqualTo(401);
    assertThat(request.send().outcome()).isEqualTo("201");
    assertThat(request.header("Authorization", "Bearer alice.payer.2").send().outcome())
        .isEqualTo("201 replay");
    assertThat(request.header("Authorization", "Bearer alice.guest.3").send().outcome())
        .isEqualTo("403");
    assertThat(app.runs(id)).isOne();
    assertThat(request.header("Authorization", "Bearer bob.payer.1").send().outcome())
        .isEqualTo("201");
    assertThat(app.runs(id)).isEqualTo(2);
  }

  @Test
  void requestThatNeverReachedTheMethodLeavesItsKeyFree() {
    for (String body : List.of("{\"amount\":0}", "{\"amount\":")) {
      String id = id();
      Http request = app.post("/on/json", id);
      assertThat(request.json(body).send().status())
          .isIn(400, 422)
          .isEqualTo(request.at("/off/json").json(body).send().status());
      assertThat(request.settle().outcome()).isEqualTo("201");
      assertThat(app.runs(id)).isOne();
    }
  }

  @Test
  void onlyReturnedRefusalFreesTheKey() {
    String id = id();
    assertThat(app.post("/on/returns/429", id).send().outcome()).isEqualTo("429");
    assertThat(app.post("/on/returns/429", id).send().outcome()).isEqualTo("429");
    assertThat(app.runs(id)).isEqualTo(2);

    assertInDoubt("throws/429", id(), "429 replay");
    assertInDoubt("throws/502", id(), "502 replay");
    assertInDoubt("returns/503", id(), "503 replay");
    assertInDoubt("stage?fail=429", id(), "429 replay");
    assertInDoubt("returns/200?limited", id(), "429 replay");
    assertInDoubt("stage?limited", id(), "429 replay");
    assertInDoubt("suspended?limited", id(), "429 replay");
  }

  @Test
  void failureThatGivesNoWholeResponseIsInDoubt() {
    // The retry is sent at once, and would now and then overtake a run that ends after its answer.
    for (int i = 0; i < 20; i++) {
      assertInDoubt("throws/0", id(), "");
    }
    assertInDoubt("stream?lines=100&type=text/csv&breaks=true", id(), "");
    assertInDoubt(
        "stream?lines=100&type=application/x-ndjson&breaks=true", id(), "outcome-unknown");
  }

  @Test
  void resultThatCannotBeWrittenDoesNotRunAgain() {
    String id = id();
    Http request = app.post("/on/unwritable", id);
    assertThat(request.send().status()).isGreaterThanOrEqualTo(400);
    assertThat(request.settle().status()).isGreaterThanOrEqualTo(400);
    assertThat(app.runs(id)).isOne();
  }

  @Test
  void suspendedResponseThatIsGivenUpIsInDoubt() {
    for (String then : List.of("timeout", "excuse", "cancel")) {
      assertInDoubt("suspended?then=" + then, heldId(), "outcome-unknown");
    }
  }

  @Test
  void clientThatHangsUpDoesNotCancelTheWork() throws IOException {
    for (String path :
        List.of("json", "suspended", "stage", "stream?lines=100&type=application/x-ndjson")) {
      assertOutlivesHangUp(path);
    }
  }

  @Test
  void streamReachesItsClientBeforeItEnds() throws IOException {
    String id = heldId();
    try (InputStream body =
        app.post("/on/stream?lines=64&type=application/x-ndjson", id).open().body()) {
      assertThat(body.readNBytes(1024)).hasSize(1024);
      app.open(id);
      assertThat(new String(body.readAllBytes(), UTF_8)).endsWith("end\n");
    }
  }

  @Test
  void responseOverTheLimitIsSentAndNotStored() {
    String id = id();
    Http request = app.post("/on/stream?lines=1100&type=text/csv", id);
    assertThat(request.send().body()).hasSize(1100 * 1024 + 4);
    assertThat(request.settle().outcome()).isEqualTo("410 response-not-stored");
    assertThat(app.runs(id)).isOne();
  }

  @Test
  void concurrentDuplicatesRunOnce() {
    String id = id();
    assertThat(Wait.forAll(16, 8, i -> app.post("/on/stage", id).settle().text()))
        .containsOnly("paid");
    assertThat(app.runs(id)).isOne();
  }

  @Test
  void requestWithNoKeyIsHashed() {
    String id = id();
    Http request = app.post("/on/form", id).header("Idempotency-Key").form("account=" + id);
    assertThat(request.send().outcome()).isEqualTo("200");
    assertThat(request.send().outcome()).isEqualTo("422 duplicate");
    assertThat(app.runs(id)).isOne();
  }

  @Test
  void annotationGuardsItsMethodAndGivesTheAttempt() {
    String id = id();
    Http request = app.post("/annotated/attempt", id);
    assertThat(request.header("Idempotency-Key").send().outcome()).isEqualTo("400 key-missing");
    assertThat(request.at("/annotated/attempt?release=true").send().text()).isEqualTo(id);
    assertThat(request.send().outcome()).isEqualTo("200");
    assertThat(request.send().outcome()).isEqualTo("200 replay");
    assertThat(app.runs(id)).isEqualTo(2);
  }

  @Test
  void stepsAreNotRepeatedAndTheirFailureNeverReadsAsRefusal() {
    for (int status : new int[] {409, 500}) {
      String id = id();
      Http request = app.post("/annotated/steps?failsWith=" + status, id);
      Answer first = request.send();
      assertThat(first.outcome())
          .isIn(status == 409 ? List.of("503 interrupted") : List.of("503 interrupted", "500"));
      assertThat(request.settle().text()).isEqualTo("charge 1");
      assertThat(app.runs(id + "-charge")).isOne();
    }
  }

  @Test
  void annotationOfTheApplicationsOwnGuardsToo() {
    Http request = app.post("/annotated/money", id());

    assertThat(List.of(request.send().outcome(), request.send().outcome()))
        .containsExactly("200", "200 replay");
  }

  @Test
  void sharesRecordsWithTheServletFilter() throws Exception {
    int port = Io.freePort();
    try (var servlet = startServlet(port, redis.url())) {
      List<Function<Http, Http>> kinds =
          List.of(
              request -> request.at("/on/plain?b=%20"),
              request -> request.at("/on/form").form("account=1"),
              request -> upload(request.at("/on/upload"), "one", 9));
      for (Function<Http, Http> kind : kinds) {
        Http here = kind.apply(app.post("", id()).header("Authorization"));
        Answer first = here.send();
        Answer replay = here.to(port).send();
        assertThat(replay.outcome()).isEqualTo("200 replay");
        assertThat(replay.text()).isEqualTo(first.text());

        Http there = here.newKey();
        assertThat(there.to(port).send().text()).isEqualTo("servlet");
        assertThat(there.send().text()).isEqualTo("servlet");
      }
    }
  }

  @Test
  void operatorsAloneSeeAndSettleRunsInDoubt() {
    String id = heldId();
    Http request = app.post("/on/suspended?then=cancel", id);
    request.send();
    String reference = request.settle().json().path("reference").asText();
    Http record = app.asOperator("/semel/" + reference);
    assertThat(record.header("Authorization", "Bearer alice.payer.1").send().status())
        .isEqualTo(403);
    assertThat(record.header("Authorization").send().status()).isIn(401, 403);
    assertThat(record.send().text()).contains(reference);
    assertThat(app.asOperator("/semel/page/index.html").send().header("Content-Type"))
        .startsWith("text/html");
    assertThat(
            app.asOperator("/semel")
                .header("Accept", "text/html")
                .header("Sec-Fetch-Mode", "navigate")
                .send()
                .header("Location"))
        .endsWith("/semel/page/index.html");

    Http resolve =
        record
            .method("POST")
            .json("{\"status\":201,\"body\":\"settled\",\"contentType\":\"text/plain\"}");
    assertThat(resolve.header("Sec-Fetch-Site", "cross-site").send().status()).isEqualTo(403);
    Answer resolved = resolve.send();
    assertThat(resolved.status()).as(resolved.text()).isEqualTo(200);
    assertThat(request.send().outcome()).isEqualTo("201 replay");
    assertThat(app.runs(id)).isOne();
  }

  @Test
  void micrometerCountsTheDecisions() {
    Http request = app.post("/on/empty", id());
    request.send();
    request.send();
    assertThat(Http.get(app.port(), "/meters").send().text()).contains("semel.", "replay");
  }

  /** Sends a request with Semel off, with it on, and again. */
  protected final void assertAlike(String path, Function<Http, Http> change) {
    String id = id();
    Answer off = change.apply(app.post("/off/" + path, id())).send();
    Http request = change.apply(app.post("/on/" + path, id));
    Answer first = request.send();
    Answer replay = request.send();
    assertThat(app.runs(id)).as(path + ": " + first).isOne();
    assertThat(first.isReplay()).as(path).isFalse();
    assertThat(replay.isReplay()).as(path + ": " + replay).isTrue();
    assertThat(List.of(first.status(), replay.status())).as(path).containsOnly(off.status());
    assertThat(first.text()).as(path).isEqualTo(off.text());
    assertThat(replay.text()).as(path).isEqualTo(off.text());
    assertThat(headers(first)).as(path).isEqualTo(headers(off));
    assertThat(headers(replay, "set-cookie", "idempotent-replayed"))
        .as(path)
        .isEqualTo(headers(off, "set-cookie"));
    assertThat(replay.header("Set-Cookie")).as(path).isEmpty();
  }

  protected final void assertOutlivesHangUp(String path) throws IOException {
    String id = heldId();
    Http retry = app.post("/on/" + path, id).json("{\"amount\":1}");
    try (var socket = new Socket(Io.loopback(), app.port())) {
      String request =
          "POST /on/%s HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer alice.payer.1\r\nIdempotency-Key: %s\r\nX-Id: %s\r\nContent-Type: application/json\r\nContent-Length: 12\r\n\r\n{\"amount\":1}"
              .formatted(path, id, id);
      socket.getOutputStream().write(request.getBytes(UTF_8));
      Wait.until(() -> app.runs(id) == 1);
      socket.setSoLinger(true, 0);
    }
    assertThat(retry.send().outcome()).as(path).isEqualTo("409 in-progress");
    app.open(id);
    assertThat(retry.settle().outcome()).as(path).matches("20. replay");
    assertThat(app.runs(id)).isOne();
  }

  public static Http upload(Http request, String boundary, int size) {
    String body =
        "--%1$s\r\nContent-Disposition: form-data; name=\"account\"\r\n\r\n42\r\n--%1$s\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\nContent-Type: text/plain\r\n\r\n%2$s\r\n--%1$s--\r\n"
            .formatted(boundary, "y".repeat(size));
    return request.body("multipart/form-data; boundary=" + boundary, body.getBytes(UTF_8));
  }

  protected final void assertInDoubt(String path, String id, String retryEndsWith) {
    int before = app.inDoubt();
    Http request = app.post("/on/" + path, id);
    request.send();
    assertThat(request.send().outcome())
        .as(path)
        .endsWith(retryEndsWith)
        .matches("[45].. (replay|outcome-unknown)");
    assertThat(app.runs(id)).as(path).isOne();
    Wait.until(() -> app.inDoubt() == before + 1);
  }

  /** A replay is sent whole, so its framing may differ. */
  private static Map<String, List<String>> headers(Answer answer, String... without) {
    Map<String, List<String>> headers = new TreeMap<>();
    answer.headers().forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values));
    headers.keySet().removeAll(Set.of("date", "connection", "content-length", "transfer-encoding"));
    headers.keySet().removeAll(Set.of(without));
    return headers;
  }
}

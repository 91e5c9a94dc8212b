package dev.semel.webflux;

import static dev.semel.webflux.Uploads.noise;
import static dev.semel.webflux.Uploads.upload;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Sends each request to a bare handler and to the same handler guarded. The first answers must be
 * the same, and a replay must repeat the guarded one.
 */
@ExtendWith(LoopWatch.class)
class DifferentialTest {
  private static final String BYTES = "application/octet-stream";
  private static final String FORM = "name=Jo%C3%A3o&item=a&item=b";

  private final App app = Shop.shared();

  /** The story is that of the guarded request and its retry. */
  record Case(String name, String path, UnaryOperator<Http> change, String story) {
    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Case> cases() {
    return Stream.of(
        stored("JSON", "/json", 201),
        stored("JSON of unknown length", "/json", Http::chunked, 201),
        stored("a body that is read late", "/lazy", 200),
        stored("no body", "/raw", it -> it.body(BYTES, new byte[0]), 200),
        stored("no body, in chunks", "/raw", it -> it.body(BYTES, new byte[0]).chunked(), 200),
        stored(
            "a body that just fits the heap", "/raw", it -> it.body(BYTES, noise(64 << 10)), 200),
        stored("a body on disk", "/raw", it -> it.body(BYTES, noise(900_001)), 200),
        stored(
            "a body on disk, in chunks",
            "/raw",
            it -> it.body(BYTES, noise(200_001)).chunked(),
            200),
        stored(
            "a large body that is never read",
            "/object",
            it -> it.body(BYTES, noise(100_000)),
            200),
        stored("a media type that is none", "/raw", it -> it.header("Content-Type", "what"), 200),
        stored("a form", "/form", it -> it.form(FORM), 200),
        stored("a form as bytes", "/raw", it -> it.form(FORM), 200),
        stored(
            "a form that a filter has read",
            "/form",
            it -> it.form(FORM).header("X-Front", "form"),
            200),
        stored(
            "the same in chunks",
            "/form",
            it -> it.form(FORM).chunked().header("X-Front", "form"),
            200),
        stored(
            "a form with a CSRF token",
            "/csrf",
            it -> it.form(FORM + "&_csrf=t").header("Cookie", "XSRF-TOKEN=t"),
            200),
        stored("an upload", "/upload", it -> upload(it, "edge", noise(100)), 200),
        stored("a large upload", "/upload", it -> upload(it, "edge", noise(600_000)), 200),
        stored(
            "an upload that a filter has read",
            "/upload",
            it -> upload(it, "edge", noise(300_000)).header("X-Front", "parts"),
            200),
        stored(
            "an upload as a stream", "/part-events", it -> upload(it, "edge", noise(100_000)), 200),
        stored("a void 204", "/void", 204),
        stored("an empty Mono", "/empty", 200),
        stored("setComplete", "/redirect", 303),
        stored("headers, a cookie and a commit action", "/headers", 200),
        stored("the same on an error page", "/headers?fail=yes", 402),
        stored("a new session", "/session", 200),
        stored("a failed precondition", "/tagged", it -> it.header("If-Match", "\"v1\""), 412),
        stored("a resource", "/resource", 200),
        stored("a JSON array", "/many", 200),
        stored("an empty JSON array", "/many?count=0", 200),
        stored("JSON lines", "/many", it -> it.header("Accept", "application/x-ndjson"), 200),
        stored(
            "no JSON lines",
            "/many?count=0",
            it -> it.header("Accept", "application/x-ndjson"),
            200),
        stored("text in pieces", "/stream/open", 200),
        stored("events", "/events/open", 200),
        stored("compression", "/text?size=5000", it -> it.header("Accept-Encoding", "gzip"), 200),
        stored(
            "too short to compress",
            "/text?size=5",
            it -> it.header("Accept-Encoding", "gzip"),
            200),
        stored("the largest response that is stored", "/text?size=" + (Shop.MAX_RESPONSE - 3), 200),
        stored("CORS", "/json", it -> it.header("Origin", "https://shop.example"), 201),
        stored(
            "CORS on an error page",
            "/throws/status/open",
            it -> it.header("Origin", "https://shop.example"),
            402),
        stored("a functional route", "/function", 201),
        stored("its form", "/function/form", it -> it.form(FORM), 200),
        stored("its error", "/function/fails", 409),
        stored("a ResponseStatusException", "/throws/status/open", 402),
        stored(
            "the same for a browser",
            "/throws/status/open",
            it -> it.header("Accept", "text/html"),
            402),
        stored("bad input that the handler finds", "/throws/input/open", 400),
        stored("an invalid body that is read late", "/lazy", it -> it.json("{\"amount\":0}"), 400),
        stored("an exception with @ResponseStatus", "/throws/annotated/open", 410),
        stored("an @ExceptionHandler", "/throws/advised/open", 402),
        stored("a WebExceptionHandler", "/throws/stock/open", 409),
        stored(
            "a result that the client cannot accept",
            "/object",
            it -> it.header("Accept", "image/png"),
            406),
        told(
            "one byte over max-response",
            "/text?size=" + (Shop.MAX_RESPONSE - 2),
            it -> it,
            "200, 410 response-not-stored; ran 1"),
        told(
            "pieces over max-response",
            "/many?count=12000",
            it -> it,
            "200, 410 response-not-stored; ran 1"),
        told("an exception", "/throws/plain/open", it -> it, "500, 500 outcome-unknown; ran 1"),
        told(
            "one that looks like a hang-up",
            "/throws/reset/open",
            it -> it,
            "500, 500 outcome-unknown; ran 1"),
        told(
            "one that a filter answers",
            "/throws/plain/open",
            it -> it.header("X-Front", "catch"),
            "418, 500 outcome-unknown; ran 1"),
        told(
            "a status that a filter answers",
            "/headers?fail=yes",
            it -> it.header("X-Front", "catch"),
            "418, 418 replay; ran 1"),
        told("an error midway", "/breaks", it -> it, "0, 500 outcome-unknown; ran 1"),
        told(
            "an error midway in a stream",
            "/breaks",
            it -> it.header("Accept", "text/event-stream"),
            "0, 500 outcome-unknown; ran 1"),
        told("a thrown retryable status", "/throws/busy/open", it -> it, "429, 429 replay; ran 1"),
        told("release", "/throws/released/open", it -> it, "500, 500; ran 2"),
        freed("no such path", "/nowhere", it -> it, 404),
        freed("no such method", "/json", it -> it.method("PATCH"), 405),
        freed("no such media type", "/json", it -> it.form(FORM), 415),
        freed("broken JSON", "/json", it -> it.json("{"), 400),
        freed("an invalid body", "/json", it -> it.json("{\"amount\":0}"), 400),
        freed("a missing parameter", "/count", it -> it, 400),
        freed("an invalid parameter", "/count?count=0", it -> it, 400),
        freed(
            "an origin that is not allowed",
            "/json",
            it -> it.header("Origin", "https://evil.example"),
            403));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void guardChangesNoFirstAnswer(Case each) {
    Answer bare = each.change().apply(app.post("/bare" + each.path())).send();
    Http request = each.change().apply(app.post("/api" + each.path()));
    int before = app.runs();

    Answer first = request.send();
    Answer again = request.send();

    assertThat(describe(first)).isEqualTo(describe(bare));
    assertThat(first.outcome() + ", " + again.outcome() + "; ran " + (app.runs() - before))
        .isEqualTo(each.story());
    if (again.isReplay() && again.status() != 418) {
      assertThat(plain(again)).isEqualTo(plain(first));
      assertThat(lasting(again)).isEqualTo(lasting(first));
      assertThat(again.header("Set-Cookie")).isEmpty();
      assertThat(again.header("X-Request-Id"))
          .isNotEqualTo(first.header("X-Request-Id"))
          .doesNotContain("|");
    }
  }

  private static Case stored(String name, String path, int status) {
    return stored(name, path, it -> it, status);
  }

  private static Case stored(String name, String path, UnaryOperator<Http> change, int status) {
    return new Case(name, path, change, "%d, %d replay; ran 1".formatted(status, status));
  }

  private static Case freed(String name, String path, UnaryOperator<Http> change, int status) {
    return new Case(name, path, change, "%d, %d; ran 0".formatted(status, status));
  }

  private static Case told(String name, String path, UnaryOperator<Http> change, String story) {
    return new Case(name, path, change, story);
  }

  /**
   * Without what differs between any two requests: counters, times, ids, and so the exact length.
   */
  private static String describe(Answer answer) {
    if (answer.status() == 0) {
      return "the connection broke";
    }
    return (answer.status() + " " + new TreeMap<>(answer.headers()) + "\n" + plain(answer))
        .replaceAll("\\b(api|bare)\\b", "side")
        .replaceAll("(run |request |content-length=\\[)\\d+", "$1N")
        .replaceAll(
            "\"(timestamp|requestId)\":\"[^\"]*\"|SESSION=[\\w-]+|\\[\\w+-\\d+]|<div"
                + " id='created'>[^<]*",
            "");
  }

  private static Map<String, List<String>> lasting(Answer answer) {
    var headers = new TreeMap<>(answer.headers());
    headers
        .keySet()
        .removeAll(
            Set.of(
                "x-request-id",
                "set-cookie",
                "idempotent-replayed",
                "content-length",
                "transfer-encoding"));
    return headers;
  }

  private static String plain(Answer answer) {
    return answer.header("Content-Encoding").isEmpty()
        ? answer.text()
        : new String(
            Io.get(
                () -> new GZIPInputStream(new ByteArrayInputStream(answer.body())).readAllBytes()),
            UTF_8);
  }
}

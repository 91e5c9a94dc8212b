package dev.semel.gateway;

import static dev.semel.gateway.Shared.gateway;
import static dev.semel.gateway.Shared.newKey;
import static dev.semel.gateway.Shared.upstream;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a client gets through the gateway, against what it gets from the upstream directly. */
class AnswersIT {
  static Stream<String> answers() {
    var noise = new byte[300_000];
    new Random(1).nextBytes(noise);
    String binary = new String(noise, ISO_8859_1);
    return Stream.of(
        answer(
            "200 OK", "{ \"a\" : 1.50 }\n", "Content-Type: Application/JSON ;  Charset=\"utf-8\""),
        answer(
            "200 OK", "text", "Content-Type: no type", "X-Twice: 1", "X-Twice: 2, 3", "X-Empty: "),
        answer("200 OK", "text", "X-Name: caf\u00e9", "Date: Sun, 06 Nov 1994 08:49:37 GMT"),
        answer("200 OK", "text", "Set-Cookie: a=1; Path=/", "Set-Cookie: b=\"x y\""),
        answer(
            "200 OK", "text", "Access-Control-Allow-Origin: https://app.example", "Vary: Origin"),
        answer(
            "200 OK",
            "text",
            "Access-Control-Allow-Origin: *",
            "Vary: Access-Control-Request-Method"),
        answer("200 OK", binary, "Content-Encoding: gzip", "X-Long: " + "x".repeat(20_000)),
        answer("200 OK", "data: 1\n\n", "Content-Type: text/event-stream"),
        answer("201 Created", "", "Location: /orders/a%20b"),
        answer("303 See Other", "", "Location: /orders/1"),
        answer("404 Not Found", "<p>No</p>", "Content-Type: text/html"),
        answer("500 Internal Server Error", "Traceback"),
        answer("502 Bad Gateway", ""),
        answer("503 Service Unavailable", "later"),
        answer("504 Gateway Timeout", "slow"),
        answer("599 Odd", "odd"),
        "HTTP/1.1 204 No Content\r\nConnection: close\r\nETag: \"1\"\r\n\r\n",
        "HTTP/1.1 200 OK\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n"
            + "1\r\na\r\n2\r\nbc\r\n0\r\n\r\n");
  }

  @Test
  void clientOfHttp10GetsNoChunks() {
    String script =
        "HTTP/1.1 200 OK\r\n"
            + "Connection: close\r\n"
            + "Transfer-Encoding: chunked\r\n\r\n"
            + "3\r\n"
            + "abc\r\n"
            + "0\r\n\r\n";
    String key = newKey();

    for (String method : List.of("PUT", "POST", "POST")) {
      Answer answer =
          Wire.exchange(
              gateway.port, asking(method, script, key).replaceFirst("HTTP/1.1", "HTTP/1.0"));

      assertThat(answer.header("Transfer-Encoding") + answer.text()).as(method).isEqualTo("abc");
    }
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("answers")
  void answerAndItsReplayAreTheUpstreams(String script) {
    String key = newKey();
    Answer direct = Wire.exchange(upstream.port, asking("POST", script, newKey()));

    Answer unguarded = Wire.exchange(gateway.port, asking("PUT", script, newKey()));
    Answer first = Wire.exchange(gateway.port, asking("POST", script, key));
    Answer replay = Wire.exchange(gateway.port, asking("POST", script, key));

    for (Answer answer : List.of(unguarded, first, replay)) {
      assertThat(answer.status()).isEqualTo(direct.status());
      assertThat(answer.body()).isEqualTo(direct.body());
    }
    assertThat(headers(unguarded)).isEqualTo(headers(direct));
    assertThat(headers(first)).isEqualTo(headers(direct));
    assertThat(replay.isReplay()).isTrue();
    assertThat(headers(replay, "Idempotent-Replayed"))
        .isEqualTo(headers(direct, "Set-Cookie", "Date"));
    assertThat(upstream.runs(key)).isEqualTo(1);
  }

  @Test
  void interimResponseIsNotTakenForTheAnswer() {
    String request =
        asking(
            "POST",
            "HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + answer("201 Created", "done"),
            newKey());

    assertThat(Wire.exchange(gateway.port, request).text()).isEqualTo("done");
    assertThat(Wire.exchange(gateway.port, request).outcome()).isEqualTo("201 replay");
  }

  @Test
  void answerThatEndsWithItsConnectionIsWhole() {
    String request = asking("POST", "HTTP/1.0 200 OK\r\n\r\nall of it", newKey());

    assertThat(Wire.exchange(gateway.port, request).text()).isEqualTo("all of it");
    assertThat(Wire.exchange(gateway.port, request).text()).isEqualTo("all of it");
  }

  @Test
  void bodiesLargerThanTheHeapPass() throws IOException {
    int megabytes = 300;
    String size = Long.toString((long) megabytes << 20);
    Http upload =
        gateway
            .post(newKey())
            .method("PUT")
            .body(
                "application/octet-stream",
                HttpRequest.BodyPublishers.ofByteArrays(
                    Collections.nCopies(megabytes, new byte[1 << 20])));
    Http download = gateway.post(newKey()).header("X-Way", "large").header("X-Size", size);

    assertThat(upload.send().json().get("length").asText()).isEqualTo(size);
    try (InputStream body = download.open().body()) {
      assertThat(body.transferTo(OutputStream.nullOutputStream())).asString().isEqualTo(size);
    }
    assertThat(download.send().outcome()).isEqualTo("410 response-not-stored");
  }

  @Test
  void thousandRunsAtOnceFitTheHeap() throws IOException {
    String key = newKey();
    String body = "{\"note\":\"" + "x".repeat(20_000) + "\"}";
    List<Wire> wires = new ArrayList<>();
    try {
      for (int caller = 0; caller < 1000; caller++) {
        wires.add(new Wire(gateway.port));
        wires
            .get(caller)
            .write(
                Wire.request(
                    "POST /orders",
                    body,
                    "Idempotency-Key: " + newKey(),
                    "X-Gate: " + key,
                    "X-Way: hold",
                    "Content-Type: application/json"));
      }
      Wait.until(Duration.ofSeconds(55), () -> upstream.runs(key), runs -> runs == 1000);
      upstream.open(key);

      for (Wire wire : wires) {
        assertThat(wire.answer().outcome()).isEqualTo("201");
      }
    } finally {
      for (Wire wire : wires) {
        wire.close();
      }
    }
  }

  static String answer(String status, String body, String... headers) {
    return "HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %d\r\n%s\r\n%s"
        .formatted(
            status,
            body.length(),
            String.join("", Stream.of(headers).map(header -> header + "\r\n").toList()),
            body);
  }

  /** A request whose body the upstream sends back as its whole response. */
  private static String asking(String method, String script, String key) {
    return Wire.request(
        method + " /orders",
        script,
        "X-Way: script",
        "Origin: https://app.example",
        "Idempotency-Key: " + key);
  }

  /** Without those that belong to one connection. */
  private static Map<String, List<String>> headers(Answer answer, String... without) {
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(answer.headers());
    if (headers.remove("Transfer-Encoding") != null) {
      headers.put("Content-Length", List.of(Integer.toString(answer.body().length)));
    }
    headers.remove("Connection");
    Stream.of(without).forEach(headers::remove);
    return headers;
  }
}

package dev.semel.gateway;

import static dev.semel.gateway.Shared.gateway;
import static dev.semel.gateway.Shared.newKey;
import static dev.semel.gateway.Shared.upstream;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the upstream gets through the gateway, against what it gets when it is asked directly. */
class RequestsIT {
  private static final String OF_THE_GATEWAY =
      "(?i)(host|forwarded|x-forwarded-(for|host|proto|port)|semel-derived-key):.*";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/",
        "/orders/",
        "//orders//1",
        "/a/./b/../c/%2e%2E/d",
        "/a%2Fb/%7e%7E/%25/%00/%FF;v=1;w",
        "/a[0]/{b}|^`\"<>\\",
        "/100%/%zz",
        "/caf\u00c3\u00a9?q=\u00c3\u00a9",
        "/orders?",
        "/orders?b=1&a=2&b=3&&c&d=&=e&",
        "/orders?a[]=1&b=%20+%2B&c=x=y&d=1|2&e={\"f\":1}&g=%",
        "/orders?next=http://other.example//x?y#part",
        "/actuator/health",
        "/error"
      })
  void targetIsUnchanged(String target) {
    for (String method : List.of("POST", "GET")) {
      expectUnchanged(method + " " + target, "");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET /", "DELETE /", "PUT /", "PATCH /", "OPTIONS *", "PROPFIND /"})
  void methodIsUnchanged(String line) {
    expectUnchanged(line, "");
    expectUnchanged(line, "some text");
  }

  @Test
  void headersAreUnchanged() {
    for (String line : List.of("POST /", "PUT /")) {
      expectUnchanged(
          line,
          "{}",
          "X-Twice: 1",
          "X-Twice: 2, 3",
          "x-lower: caf\u00e9",
          "X-Empty: ",
          "X-Long: " + "x".repeat(20_000),
          "Cookie: a=1; b=\"x y\"; ;c",
          "Accept: not a type",
          "Accept-Encoding: gzip",
          "User-Agent: curl/8",
          "Authorization: Bearer not.a.jwt",
          "Origin: https://app.example",
          "Content-Type: no type at all");
    }
  }

  @Test
  void preflightIsTheUpstreamsToAnswer() {
    expectUnchanged(
        "OPTIONS /orders",
        "",
        "Origin: https://app.example",
        "Access-Control-Request-Method: POST");
  }

  static Stream<List<String>> bodies() {
    var noise = new byte[3 << 20];
    new Random(1).nextBytes(noise);
    String binary = new String(noise, ISO_8859_1);
    String part =
        "preamble\r\n--b\r\ncontent-disposition: form-data; name=f; filename=\"a b\"\r\n\r\n";
    return Stream.of(
        List.of("application/json", "\u00ef\u00bb\u00bf { \"b\" : 1.50, \"a\":1,\"a\":2 }\n"),
        List.of("application/json\r\nContent-Encoding: gzip", binary.substring(0, 500)),
        List.of(Http.FORM, "b=%7e+1&a&b=%zz&_method=DELETE&"),
        List.of("multipart/form-data; boundary=b", part + "text\r\n--b--\r\nepilogue"),
        List.of("multipart/form-data; boundary=b", part + binary + "\r\n--b--\r\n"),
        List.of("multipart/form-data; boundary=b", part + "no end"),
        List.of("multipart/form-data", "no boundary"),
        List.of("text/plain; charset=nonsense", "text"),
        List.of("application/octet-stream", binary));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("bodies")
  void bodyIsUnchanged(List<String> typeAndBody) {
    for (String line : List.of("POST /", "PUT /")) {
      expectUnchanged(line, typeAndBody.get(1), "Content-Type: " + typeAndBody.get(0));
    }
  }

  @Test
  void chunkedBodyAndExpectationPass() throws IOException {
    try (var wire = new Wire(gateway.port)) {
      wire.write(
          Wire.request(
              "POST /",
              "",
              "Idempotency-Key: " + newKey(),
              "Expect: 100-continue",
              "Transfer-Encoding: chunked"));
      assertThat(wire.head().status()).isEqualTo(100);

      Answer answer = wire.write("2\r\nab\r\n1\r\nc\r\n0\r\nSemel-Derived-Key: x\r\n\r\n").answer();

      assertThat(answer.json().get("length").asInt()).isEqualTo(3);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"POST /", "GET /"})
  void clientCannotForgeOrRemoveWhatTheGatewaySays(String line) {
    Answer answer =
        Wire.exchange(
            gateway.port,
            Wire.request(
                line,
                "",
                "Idempotency-Key: " + newKey(),
                "semel-derived-key: forged",
                "Semel_Derived_Key: forged",
                "Semel-Original: , /forged",
                "X-Forwarded-For: forged",
                "X-Forwarded-Prefix: /forged",
                "Forwarded: for=forged",
                "Connection: Semel-Derived-Key, X-Forwarded-For"));

    assertThat(answer.text()).doesNotContain("forged");
    List<String> headers = Upstream.headersIn(answer);
    assertThat(headers)
        .contains(
            "host: 127.0.0.1:" + upstream.port,
            "X-Forwarded-For: 127.0.0.1",
            "X-Forwarded-Host: shop.example",
            "X-Forwarded-Proto: http",
            "Forwarded: for=127.0.0.1;proto=http;host=\"shop.example\"");
    assertThat(headers)
        .filteredOn(header -> header.matches("Semel-Derived-Key: [0-9a-f-]{36}"))
        .hasSize(line.startsWith("POST") ? 1 : 0);
  }

  /** Each names the management port, which is there to be reached and must not be. */
  @ParameterizedTest
  @CsvSource({
    "GET http://OTHER/actuator/health, GET /actuator/health",
    "POST HTTP://user@OTHER?a, POST /?a",
    "GET //OTHER/actuator/health, GET //OTHER/actuator/health",
    "GET /@OTHER/actuator/health, GET /@OTHER/actuator/health",
    "GET /actuator/semel, GET /actuator/semel",
    "GET @OTHER/actuator/health,",
    "GET ws://OTHER/,",
    "CONNECT OTHER,"
  })
  void clientCannotChooseAnotherServer(String line, String arrives) {
    String other = "127.0.0.1:" + gateway.managementPort;

    Answer answer =
        Wire.exchange(
            gateway.port,
            "%s HTTP/1.1\r\nHost: OTHER\r\nX-Forwarded-Host: OTHER\r\n\r\n"
                .formatted(line)
                .replace("OTHER", other));

    if (arrives == null) {
      assertThat(answer.status()).isEqualTo(400);
    } else {
      assertThat(answer.json().get("line").asText())
          .isEqualTo(arrives.replace("OTHER", other) + " HTTP/1.1");
    }
  }

  @Test
  void unguardedRequestStreamsInBothDirections() throws IOException {
    try (var wire = new Wire(gateway.port)) {
      wire.write(Wire.request("PUT /", "", "X-Way: pieces", "Transfer-Encoding: chunked"));

      wire.write("3\r\none\r\n").head();
      assertThat(wire.chunk()).asString().isEqualTo("ONE");
      assertThat(wire.write("3\r\ntwo\r\n").chunk()).asString().isEqualTo("TWO");
      assertThat(wire.write("0\r\n\r\n").chunk()).isEmpty();
    }
  }

  @Test
  void bodyThatWouldBeGatheredInMemoryHasALimit() {
    Http request = Http.get(gateway.port, "/").method("DELETE");

    assertThat(request.body("text/plain", new byte[(10 << 20) + 1]).send().status()).isEqualTo(413);
  }

  @Test
  void webSocketPasses() throws Exception {
    var heard = new CompletableFuture<String>();
    WebSocket socket =
        HttpClient.newHttpClient()
            .newWebSocketBuilder()
            .header("X-Way", "websocket")
            .header("Semel-Derived-Key", "forged")
            .buildAsync(
                URI.create("ws://127.0.0.1:" + gateway.port + "/chat//a?b=1&c=%20&b=2"),
                new WebSocket.Listener() {
                  @Override
                  public CompletionStage<?> onText(
                      WebSocket from, CharSequence text, boolean last) {
                    heard.complete(text.toString());
                    return null;
                  }
                })
            .get(60, SECONDS);

    socket.sendText("hello", true).get(60, SECONDS);

    assertThat(heard.get(60, SECONDS)).isEqualTo("hello /chat//a?b=1&c=%20&b=2 None");
    socket.abort();
  }

  private static void expectUnchanged(String line, String body, String... headers) {
    String request =
        Wire.request(line, body, headers)
            .replaceFirst("\r\n", "\r\nIdempotency-Key: " + newKey() + "\r\n");

    Answer through = Wire.exchange(gateway.port, request);
    Answer direct = Wire.exchange(upstream.port, request);

    assertThat(through.status()).as("%s gave %s", line, through).isEqualTo(201);
    assertThat(through.json().get("line")).isEqualTo(direct.json().get("line"));
    assertThat(through.json().get("sha256")).isEqualTo(direct.json().get("sha256"));
    assertThat(clientsHeaders(through)).isEqualTo(clientsHeaders(direct));
    if (line.startsWith("POST")) {
      assertThat(Wire.exchange(gateway.port, request).outcome()).isEqualTo("201 replay");
    }
  }

  /** In their order. Netty has its own spelling and place for the length. */
  private static List<String> clientsHeaders(Answer description) {
    return Upstream.headersIn(description).stream()
        .filter(header -> !header.matches(OF_THE_GATEWAY))
        .map(
            header ->
                header.matches("(?i)content-length.*") ? header.toLowerCase(Locale.ROOT) : header)
        .toList();
  }
}

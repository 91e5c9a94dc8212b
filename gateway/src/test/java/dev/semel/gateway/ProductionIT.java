package dev.semel.gateway;

import static dev.semel.gateway.Shared.newKey;
import static dev.semel.gateway.Shared.upstream;
import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Certificate;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.security.crypto.bcrypt.BCrypt;

/** A gateway as a platform team runs it: from a file, with TLS, a sign-in and two upstreams. */
class ProductionIT {
  private static Upstream second;
  private static Gateway gateway;
  private static SSLContext trust;
  private static HttpClient client;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    second = new Upstream();
    Certificate certificate = Certificate.in(folder);
    Path file =
        Files.writeString(
            folder.resolve("gateway.yml"),
            """
            store: memory
            upstream:
              - http://127.0.0.1:%d
              - http://127.0.0.1:%d
            health-path: /health
            keep-alive: 0s
            tls-cert: %s
            tls-key: %s
            access-log: true
            client-timeout: 1s
            management-users: ['ann:open sesame', 'bob:%s']
            """
                .formatted(
                    upstream.port,
                    second.port,
                    certificate.file(),
                    certificate.key(),
                    BCrypt.hashpw("builder", BCrypt.gensalt(5))));
    gateway = Gateway.with("--port=0", "--config=" + file, "SEMEL_PORT=tcp://10.0.0.1:8080");

    KeyStore known = KeyStore.getInstance(KeyStore.getDefaultType());
    known.load(null, null);
    known.setCertificateEntry("it", PemContent.load(certificate.file()).getCertificates().get(0));
    var managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    managers.init(known);
    trust = SSLContext.getInstance("TLS");
    trust.init(null, managers.getTrustManagers(), null);
    client = HttpClient.newBuilder().sslContext(trust).build();
  }

  @AfterAll
  static void stop() {
    gateway.close();
    second.close();
  }

  @Test
  void keyIsSharedByBothVersionsOfHttp() {
    String key = newKey();
    Http request =
        gateway.post(key).at("//orders/a%2Fb?x=1&&y").json("\"" + "x".repeat(200_000) + "\"");

    Answer first = send(request.http2());
    Answer retry = send(request);

    assertThat(List.of(first.version(), retry.version()))
        .containsExactly(HttpClient.Version.HTTP_2, HttpClient.Version.HTTP_1_1);
    assertThat(List.of(first.outcome(), retry.outcome())).containsExactly("201", "201 replay");
    assertThat(first.json().get("line").asText()).isEqualTo("POST //orders/a%2Fb?x=1&&y HTTP/1.1");
    assertThat(first.json().get("length").asInt()).isEqualTo(200_002);
    assertThat(Upstream.headersIn(first))
        .contains("X-Forwarded-Proto: https", "X-Forwarded-Host: 127.0.0.1:" + gateway.port)
        .noneMatch(header -> header.startsWith("x-http2"));
    assertThat(send(Http.get(gateway.port, "/").http2()).status()).isEqualTo(201);
    assertThat(runs(key)).isEqualTo(1);
  }

  @Test
  void requestGoesToAnotherUpstreamOnlyIfNothingWasSent() {
    until(() -> sendFour(newKey()) == 2);
    String dropped = newKey();
    assertThat(send(gateway.post(dropped).header("X-Way", "drop")).status()).isEqualTo(502);
    assertThat(send(gateway.post(dropped).method("PUT").header("X-Way", "drop")).status())
        .isEqualTo(502);
    assertThat(runs(dropped)).isEqualTo(2);

    second.close();
    try {
      String gate = newKey();
      for (String method : List.of("POST", "POST", "PUT", "PUT")) {
        Answer answer = send(gateway.post(newKey()).method(method).header("X-Gate", gate));
        assertThat(answer.json().get("length").asInt()).isPositive();
      }
      assertThat(upstream.runs(gate)).isEqualTo(4);
    } finally {
      second = new Upstream(second.port);
    }
    until(() -> sendFour(newKey()) == 2);

    second.drain();
    until(() -> sendFour(newKey()) == 0);
  }

  @Test
  void changeIsLoggedWithTheNameOfWhoSignedIn() {
    Http lost = gateway.post(newKey()).header("X-Way", "drop");
    String reference = send(lost).json().get("reference").asText();
    Http resolve =
        Http.post(gateway.managementPort, "/actuator/semel/" + reference).json("{\"status\":201}");
    Http health = Http.get(gateway.managementPort, "/actuator/health");

    assertThat(List.of(resolve, as("ann:wrong", resolve), as("eve:builder", resolve), health))
        .map(ProductionIT::send)
        .allMatch(answer -> answer.header("WWW-Authenticate").startsWith("Basic"));
    assertThat(send(health.at("/actuator/health/readiness")).status()).isEqualTo(200);
    assertThat(send(as("bob:builder", health)).status()).isEqualTo(200);
    assertThat(send(lost).outcome()).isEqualTo("500 outcome-unknown");

    assertThat(send(as("ann:open sesame", resolve)).status()).isEqualTo(200);

    assertThat(send(lost).outcome()).isEqualTo("201 replay");
    assertThat(gateway.process.output().lines())
        .anyMatch(line -> line.contains(reference) && line.matches(".*\\bann\\b.*"));
  }

  @Test
  void accessLogHasTheOutcomeAndReferenceAndNoQuery() {
    Http request = gateway.post(newKey()).at("/logged%0Aline?token=secret");
    send(request);
    send(request);
    send(request.method("PUT"));
    send(request.newKey().header("X-Way", "drop"));

    List<String> lines =
        until(
            () ->
                gateway.process.output().lines().filter(line -> line.contains("/logged")).toList(),
            found -> found.size() == 4);

    String start = ".* client=127.0.0.1 method=\\w+ path=/logged%0Aline status=201 ms=\\d+ ";
    assertThat(lines)
        .anyMatch(line -> line.matches(start + "outcome=run reference=[\\w-]{8,}"))
        .anyMatch(line -> line.matches(start + "outcome=replay reference=[\\w-]{8,}"))
        .anyMatch(
            line -> line.matches(".* status=502 ms=\\d+ outcome=outcome-unknown reference=.{8,}"))
        .anyMatch(line -> line.matches(start + "outcome=- reference=-"));
    assertThat(gateway.process.output()).doesNotContain("secret", "path=/actuator");
  }

  @Test
  void silentClientsAreCutOffAndOneThatWaitsForTheUpstreamIsNot() throws IOException {
    String cut = newKey();
    String held = newKey();
    try (Wire patient = secureWire();
        Wire deaf = secureWire();
        Wire stopped = secureWire()) {
      patient.write(Wire.request("POST /", "{}", "Idempotency-Key: " + held, "X-Way: hold"));
      deaf.write(Wire.request("GET /unread", "", "X-Way: large", "X-Size: 100000000"));
      stopped.write(
          Wire.request("POST /", "", "Idempotency-Key: " + cut, "Content-Length: 9") + "{");

      assertThat(stopped.isClosedByPeer()).isTrue();
      until(() -> gateway.process.output().contains("path=/unread"));
      upstream.open(held);
      second.open(held);
      assertThat(patient.answer().outcome()).isEqualTo("201");
    }
    assertThat(send(gateway.post(cut)).outcome()).isEqualTo("201");
    assertThat(runs(cut)).isEqualTo(1);
  }

  @Test
  void plainRequestOnTheSecurePortStaysOutOfTheLog() {
    Http request = gateway.post(newKey()).header("Authorization", "Bearer secret");

    assertThat(request.send().status()).isZero();

    assertThat(send(request).outcome()).isEqualTo("201");
    assertThat(gateway.process.output()).doesNotContain("Exception: not an SSL", "secret");
  }

  /** Gives how many of four requests went to the second upstream. */
  private static int sendFour(String gate) {
    assertThat(IntStream.range(0, 4))
        .allMatch(i -> send(gateway.post(newKey()).header("X-Gate", gate)).status() == 201);
    return second.runs(gate);
  }

  private static int runs(String key) {
    return upstream.runs(key) + second.runs(key);
  }

  private static Wire secureWire() throws IOException {
    return new Wire(trust.getSocketFactory().createSocket(Io.loopback(), gateway.port));
  }

  private static Http as(String user, Http request) {
    return request.header(
        "Authorization", "Basic " + Base64.getEncoder().encodeToString(user.getBytes(UTF_8)));
  }

  private static Answer send(Http request) {
    URI url = URI.create("https://127.0.0.1:" + request.port() + request.path());
    HttpResponse<byte[]> response =
        Io.get(
            () ->
                client.send(
                    request.builder().uri(url).build(), HttpResponse.BodyHandlers.ofByteArray()));
    return new Answer(
        response.statusCode(), response.headers().map(), response.body(), response.version());
  }
}

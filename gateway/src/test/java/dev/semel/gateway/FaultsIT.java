package dev.semel.gateway;

import static dev.semel.gateway.Shared.gateway;
import static dev.semel.gateway.Shared.newKey;
import static dev.semel.gateway.Shared.redis;
import static dev.semel.gateway.Shared.upstream;
import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.Wait;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One run for each key, whatever fails. A second gateway shares the first one's Redis. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FaultsIT {
  private static final int SECOND_PORT = Io.freePort();

  @AutoClose
  static final Gateway impatient =
      new Gateway(
          SECOND_PORT,
          "SEMEL_STORE=" + redis.url(),
          "SEMEL_NAMESPACE=semel",
          "SEMEL_TIMEOUT=2s",
          "SEMEL_LEASE=2s",
          "SEMEL_STORE_TIMEOUT=30s",
          "SEMEL_ROUTES_AGAIN_PATHS=/again",
          "SEMEL_ROUTES_AGAIN_UNKNOWN_OUTCOME=rerun");

  /** The second gateway's upstream, which the first test starts. */
  @AutoClose static Upstream second;

  @Test
  @Order(1)
  void upstreamThatIsDownLeavesTheKeyFree() {
    String key = newKey();
    Answer refused;
    Answer unguarded;
    try {
      refused = impatient.post(key).send();
      unguarded = Http.get(impatient.port, "/").send();
    } finally {
      second = new Upstream(SECOND_PORT);
    }

    assertThat(refused.outcome()).isEqualTo("503 upstream-unreachable");
    assertThat(unguarded.status()).isEqualTo(503);
    assertThat(List.of(refused, unguarded))
        .allMatch(answer -> answer.header("Retry-After").equals("1"));
    assertThat(impatient.post(key).send().outcome()).isEqualTo("201");
    assertThat(gateway.post(key).send().outcome()).isEqualTo("201 replay");
    assertThat(second.runs(key) + upstream.runs(key)).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({
    "hold, {}, 504",
    "drop, {}, 502",
    "script, not HTTP at all~~, 502",
    "script, HTTP/1.1 200 OK~Content-Len, 502",
    "script, HTTP/1.1 200 OK~Content-Length: 8~~half, 502",
    "script, HTTP/1.1 200 OK~Transfer-Encoding: chunked~~4~half~, 502",
    "script, HTTP/1.1 200 OK~Transfer-Encoding: chunked~~4~half~nonsense~, 502",
    "script-and-stall, HTTP/1.1 200 OK~Content-Length: 8~~half, 504"
  })
  void requestThatWentOutIsNeverSentAgain(String way, String script, int status) {
    String key = newKey();
    Http request =
        impatient.post(key).at("/again").header("X-Way", way).json(script.replace("~", "\r\n"));

    assertThat(request.send().outcome()).isEqualTo(status + " outcome-unknown");
    assertThat(request.send().outcome()).isEqualTo("500 outcome-unknown");
    assertThat(request.to(gateway.port).send().outcome()).isEqualTo("500 outcome-unknown");
    assertThat(second.runs(key) + upstream.runs(key)).isEqualTo(1);
  }

  @Test
  void unguardedRequestGetsTheSameStatuses() {
    Http held = impatient.post(newKey()).header("X-Way", "hold");
    List<CompletableFuture<Answer>> answers =
        List.of(
            held.method("PUT").chunked().start(),
            Http.get(impatient.port, "/").newKey().header("X-Way", "hold").start(),
            held.method("PUT").header("X-Way", "drop").start());

    assertThat(answers).map(answer -> answer.join().status()).containsExactly(504, 504, 502);
  }

  @Test
  void clientThatHangsUpGetsTheWholeAnswerOnItsRetry() throws IOException {
    String key = newKey();
    Http retry = gateway.post(key).json("{}").header("X-Way", "hold");
    try (var wire = new Wire(gateway.port)) {
      wire.write(
          Wire.request(
                  "POST /orders",
                  "{}",
                  "Idempotency-Key: " + key,
                  "X-Way: hold",
                  "Content-Type: application/json")
              .replace("shop.example", "127.0.0.1"));
      until(() -> upstream.runs(key) == 1);
    }
    assertThat(retry.send().outcome()).isEqualTo("409 in-progress");

    upstream.open(key);

    Answer answer = retry.settle();
    assertThat(answer.outcome()).isEqualTo("201 replay");
    assertThat(answer.json().get("length").asInt()).isEqualTo(2);
    assertThat(upstream.runs(key)).isEqualTo(1);
  }

  @Test
  void cutUploadIsNotSent() throws IOException {
    String key = newKey();
    try (var wire = new Wire(gateway.port)) {
      wire.write(
          Wire.request("POST /orders", "", "Idempotency-Key: " + key, "Content-Length: 9") + "{");
    }

    assertThat(gateway.post(key).send().outcome()).isEqualTo("201");
    assertThat(upstream.runs(key)).isEqualTo(1);
  }

  @Test
  void copiesOnTwoGatewaysRunOnce() {
    String key = newKey();

    List<String> bodies =
        Wait.forAll(40, 40, i -> (i % 2 == 0 ? gateway : impatient).post(key).settle().text());

    assertThat(bodies).containsOnly(bodies.get(0));
    assertThat(second.runs(key) + upstream.runs(key)).isEqualTo(1);
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void runOfAKilledGatewayIsInDoubtAndListed() {
    String key = newKey();
    Http request = impatient.post(key).header("X-Way", "hold");
    CompletableFuture<Answer> lost = request.start();
    until(() -> second.runs(key) == 1);

    impatient.process.kill();

    assertThat(lost.join().status()).isIn(0, 504);
    Answer answer = request.to(gateway.port).settle();
    assertThat(answer.outcome()).isEqualTo("500 outcome-unknown");
    assertThat(second.runs(key) + upstream.runs(key)).isEqualTo(1);
    String reference = answer.json().get("reference").asText();
    until(
        () -> Http.get(gateway.managementPort, "/actuator/semel").send().text(),
        list -> list.contains(reference));

    Http.post(gateway.managementPort, "/actuator/semel/" + reference)
        .json("{\"status\":201}")
        .send();
    assertThat(request.to(gateway.port).send().outcome()).isEqualTo("201 replay");
  }
}

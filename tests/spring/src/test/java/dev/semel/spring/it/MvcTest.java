package dev.semel.spring.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag(Tier.QUICK)
class MvcTest {
  @AutoClose
  static final App app =
      new App(
          Orders.class,
          "semel.paths=/api/**",
          "server.servlet.context-path=/shop",
          "spring.threads.virtual.enabled=true",
          "features=actuator,springdoc",
          "management.endpoints.web.exposure.include=*",
          "management.endpoint.semel.access=unrestricted",
          "management.endpoint.health.show-details=always");

  private static Http post(String path) {
    return app.post("/shop" + path);
  }

  private static Http get(String path) {
    return Http.get(app.port(), "/shop" + path);
  }

  @ParameterizedTest
  @CsvSource({
    "orders,201",
    "future,200",
    "deferred,200",
    "stream,200",
    "events,200",
    "advised,404",
    "advised-later,404"
  })
  void everyKindOfHandlerReplays(String path, int status) {
    Answer first = app.twice(post("/api/" + path));

    assertThat(first.status()).isEqualTo(status);
    assertThat(first.text()).contains("run ");
  }

  @Test
  void validationErrorLeavesTheKeyForTheCorrectedRequest() {
    Http invalid = post("/api/valid").json("{\"amount\":-1}");

    assertThat(App.outcomes(invalid, invalid, invalid.json("{\"amount\":1}")))
        .containsExactly("400", "400", "200");
  }

  @Test
  void handlersRunOnVirtualThreadsWhereJavaHasThem() {
    assertThat(app.twice(post("/api/thread")).text().contains("VirtualThread"))
        .isEqualTo(Runtime.version().feature() >= 21);
  }

  @Test
  void annotationBeatsThePathsAndGuardsItsHandlerAlone() {
    Http strict = post("/api/strict/1");
    Http open = post("/open");

    assertThat(App.outcomes(strict.header("Idempotency-Key"), strict, strict))
        .containsExactly("400 key-missing", "200", "422 duplicate");
    assertThat(app.twice(post("/api/strict/a/other")).status()).isEqualTo(200);
    assertThat(App.outcomes(open, open)).containsExactly("201", "201");
    assertThat(app.twice(post("/accounts/1").method("PUT").form("name=S%C3%A3o")).text())
        .endsWith("São");
  }

  @Test
  void annotationOnClassFollowsMethodsAndIsInherited() {
    Http delivery = Http.post(app.port(), "/shop/hooks").header("X-Delivery", "1");

    assertThat(App.outcomes(delivery, delivery, delivery.method("PUT"), delivery.method("PUT")))
        .containsExactly("200", "200 replay", "200", "200");
    assertThat(post("/hooks/strict").send().text()).contains("key-missing", "X-Delivery");
  }

  @Test
  void handlerTakesItsAttempt() {
    assertThat(post("/api/attempt").key("mine").send().text()).isEqualTo("mine true");
    assertThat(post("/attempt").send().text()).isEqualTo("false");
    assertThat(post("/api/attempt").header("Idempotency-Key").send().text()).endsWith(" false");
  }

  @Test
  void metricsNameOutcomesAndPatternsButNoKey() {
    Http request = post("/api/strict/2").key("secret-key");
    MeterRegistry meters = app.bean(MeterRegistry.class);
    App.outcomes(request, request.json("{}"));

    assertThat(
            meters
                .get("semel.requests")
                .tags("outcome", "key-reused", "route", "/api/strict/{id:\\d+}")
                .counter()
                .count())
        .isEqualTo(1);
    assertThat(meters.get("semel.store.calls").tag("operation", "claim").timer().count())
        .isPositive();
    assertThat(meters.get("semel.completions.failed").counter().count()).isZero();
    until(() -> meters.get("semel.attempts.running").gauge().value() == 0);
    assertThat(meters.getMeters())
        .noneMatch(meter -> meter.getId().toString().contains("secret-key"));
    assertThat(get("/actuator/health").send().json().at("/components/semel/status").asText())
        .isEqualTo("UP");
  }

  @Test
  void operatorFindsResolvesAndForgets() {
    Http request = post("/api/throws").key("lost-one");
    request.send();
    String reference = request.send().json().get("reference").asText();
    Http record = post("/actuator/semel/" + reference);

    assertThat(get("/actuator/semel?key=lost-one").send().text())
        .contains(reference, "lapsed", "threw");
    assertThat(
            record
                .json("{\"status\":201,\"body\":\"{}\",\"location\":\"/orders/1\"}")
                .send()
                .text())
        .contains("true");
    assertThat(request.send().header("Location")).isEqualTo("/orders/1");
    assertThat(record.json("").method("DELETE").send().text()).contains("false", "forget-settled");
    assertThat(post("/actuator/semel/" + reference + "/forget-settled").json("{}").send().text())
        .contains("true");
    assertThat(App.outcomes(get("/actuator/semel/" + reference), get("/actuator/semel/short")))
        .containsExactly("404", "400");
  }

  @Test
  void operatorNamesKeySpace() {
    assertThat(
            Http.post(app.port(), "/shop/hooks/spaced")
                .header("X-Delivery", "1001")
                .send()
                .status())
        .isEqualTo(200);

    assertThat(
            App.outcomes(
                get("/actuator/semel?key=1001&keySpace=bank"), get("/actuator/semel?key=1001")))
        .containsExactly("200", "404");
  }

  @Test
  void operatorResolvesAnOperation() {
    Operation<Integer> operation = app.bean(Semel.class).operation("count", Integer.class);
    assertThatThrownBy(
            () ->
                operation.run(
                    "key",
                    attempt -> {
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);
    String reference =
        get("/actuator/semel?operation=count&key=key").send().json().get("reference").asText();

    post("/actuator/semel/" + reference).json("{\"result\":\"7\"}").send();

    assertThat(operation.run("key", attempt -> 0)).isEqualTo(new Outcome.Done<>(7, true));
  }

  @Test
  void openApiShowsTheHeaderAndTheRefusalsOfGuardedOperations() {
    JsonNode paths = get("/v3/api-docs").send().json().get("paths");

    assertThat(paths.at("/~1api~1strict~1{id}/post/parameters/1").toString())
        .contains("Idempotency-Key", "\"required\":true");
    assertThat(paths.at("/~1api~1future/post/responses").fieldNames())
        .toIterable()
        .contains("200", "400", "409", "422");
    assertThat(paths.at("/~1api~1future/post/responses/200/headers").toString())
        .contains("Idempotent-Replayed");
    assertThat(paths.at("/~1api~1future/post/summary").asText()).contains("Safe to retry");
    assertThat(paths.at("/~1hooks/post").toString()).contains("X-Delivery");
    assertThat(paths.at("/~1open").toString() + paths.at("/~1api~1orders/get"))
        .contains("responses")
        .doesNotContain("Idempotency-Key");
    assertThat(paths.at("/~1conditional/put").toString())
        .contains("If-Match", "\"412\"", "\"428\"", "summary")
        .doesNotContain("IfMatch");
    assertThat(paths.at("/~1api~1attempt/post").toString()).doesNotContain("Attempt\"");
  }
}

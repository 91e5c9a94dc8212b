package dev.semel.webflux;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.Decision;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Wait;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Actuator, metrics, spans and springdoc. */
@ExtendWith(LoopWatch.class)
class OperatorsTest {
  private final App app = Shop.shared();

  @Test
  void openApiShowsTheKeyOnGuardedOperationsOnly() {
    JsonNode paths = get("/v3/api-docs").json().path("paths");

    assertThat(paths.path("/api/attempt").at("/post/parameters").findValuesAsText("name"))
        .containsExactly("Idempotency-Key");
    assertThat(paths.path("/api/attempt").at("/post/responses").has("409")).isTrue();
    assertThat(paths.path("/accounts/vault").at("/post/parameters/0/required").asBoolean())
        .isTrue();
    assertThat(paths.path("/bare/attempt").path("post").has("parameters")).isFalse();
  }

  @Test
  void healthShowsTheStore() {
    assertThat(get("/actuator/health").json().at("/components/semel/status").asText())
        .isEqualTo("UP");
  }

  @Test
  void operatorFindsAndSettlesRunInDoubt() {
    String trace = "0af7651916cd43dd8448eb211c80319c";
    Http request =
        app.post("/api/throws/plain/open")
            .header("traceparent", "00-" + trace + "-b7ad6b7169203331-01");
    request.send();
    String reference = request.send().json().path("reference").asText();

    Wait.until(() -> get("/actuator/semel?limit=500").text().contains(reference));
    assertThat(get("/actuator/semel/" + reference).text()).contains("/api/**", trace);
    assertThat(get("/actuator/semel/page/index.html").header("Content-Type"))
        .startsWith("text/html");
    Wait.until(() -> metric("semel.records.unsettled") > 0);

    Answer resolved =
        Http.post(app.port(), "/actuator/semel/" + reference).json("{\"status\":\"202\"}").send();
    assertThat(resolved.status()).as("%s", resolved).isLessThan(300);
    assertThat(app.story(request)).isEqualTo("202 replay; ran 0");
  }

  @Test
  void decisionsAndStepsAreCounted() {
    String replays = "semel.requests?tag=outcome:replay&tag=route:/accounts/count";
    Http request = app.post("/accounts/count?count=1");
    double before = metric(replays);
    double steps = metric("semel.steps");

    assertThat(app.story(request, request, app.post("/transfers/open")))
        .isEqualTo("200, 200 replay, 200; ran 4");

    assertThat(metric(replays)).isEqualTo(before + 1);
    assertThat(metric("semel.steps")).isGreaterThanOrEqualTo(steps + 3);
  }

  @Test
  void requestsSpanHasTheDecisionAndEachStepHasSpanWithinIt() {
    List<Observation.Context> ended = new CopyOnWriteArrayList<>();
    app.bean(ObservationRegistry.class)
        .observationConfig()
        .observationHandler(
            new ObservationHandler<>() {
              @Override
              public boolean supportsContext(Observation.Context context) {
                return true;
              }

              @Override
              public void onStop(Observation.Context context) {
                ended.add(context);
              }
            });
    List<String> spansOfWork = app.bean(Transfers.class).spansOfWork;
    spansOfWork.clear();
    Http request = app.post("/transfers/open");

    app.story(request.header("X-Fail", "between advised"), request, request, request.key("a b"));

    Wait.until(() -> ended.stream().filter(ReceiverContext.class::isInstance).count() == 4);
    assertThat(
            ended.stream().filter(ReceiverContext.class::isInstance).map(OperatorsTest::outcomeOf))
        .containsExactlyInAnyOrder("interrupted", Decision.RUN.code(), "replay", "key-invalid");
    assertThat(
            ended.stream()
                .filter(span -> "step mail".equals(span.getContextualName()))
                .map(OperatorsTest::outcomeOf))
        .containsExactly(Decision.RUN.code());
    assertThat(spansOfWork).containsExactly("step charge", "step empty", "step mail");
  }

  /** That of the request which a span is part of. */
  private static String outcomeOf(Observation.ContextView span) {
    return span instanceof ReceiverContext
        ? span.getHighCardinalityKeyValue("semel.outcome").getValue()
        : outcomeOf(span.getParentObservation().getContextView());
  }

  private double metric(String name) {
    Answer answer = get("/actuator/metrics/" + name);
    return answer.status() == 404 ? 0 : answer.json().at("/measurements/0/value").asDouble();
  }

  private Answer get(String path) {
    return Http.get(app.port(), path).send();
  }
}

package dev.semel.webflux;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Actuator and springdoc. */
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

  private Answer get(String path) {
    return Http.get(app.port(), path).send();
  }
}

package dev.semel.webflux;

import static dev.semel.webflux.Uploads.noise;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.http.body.BodyBudget;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Bodies that find no room in the heap wait in files, and nobody can tell. */
class FullBudgetsTest {
  @AutoClose
  static final App app =
      new App(List.of(Echo.class), "semel.paths=/**", "semel.max-response=200KB");

  private final List<BodyBudget.Share> others = new ArrayList<>();

  @RestController
  static class Echo {
    private final App.Runs runs;

    Echo(App.Runs runs) {
      this.runs = runs;
    }

    @PostMapping("/echo/{gate}")
    Mono<byte[]> echo(@PathVariable("gate") String gate, @RequestBody byte[] body) {
      runs.next();
      return runs.gate(gate).thenReturn(body);
    }
  }

  @BeforeEach
  void fillTheBudgets() {
    for (BodyBudget budget : List.of(BodyBudget.REQUESTS, BodyBudget.RESPONSES)) {
      for (int size = 1 << 30; size > 0; size /= 2) {
        for (var share = budget.share(); share.grow(size); share = budget.share()) {
          others.add(share);
        }
      }
    }
  }

  @AfterEach
  void noFileIsLeft() {
    others.forEach(BodyBudget.Share::release);
    Wait.until(RequestsTest::openBodyFiles, Set::isEmpty);
  }

  @Test
  void smallBodyWaitsOnDiskAndIsComparedByValue() {
    String gate = UUID.randomUUID().toString();
    Http request = app.post("/echo/" + gate).json("{\"a\":1}");
    int before = app.runs();
    CompletableFuture<Answer> first = request.start();
    Wait.until(() -> app.runs() > before);
    assertThat(RequestsTest.openBodyFiles()).isNotEmpty();

    app.open(gate);

    assertThat(first.join().body()).isEqualTo("{\"a\":1}".getBytes(UTF_8));
    assertThat(app.story(request.json("{ \"a\": 1.0 }"), request.json("{\"a\":2}")))
        .isEqualTo("200 replay, 422 key-reused; ran 0");
  }

  @ParameterizedTest
  @ValueSource(ints = {150_000, 250_000})
  void largeResponseArrivesWhole(int size) {
    Http request = app.post("/echo/open").body("application/octet-stream", noise(size));
    int before = app.runs();

    Answer first = request.send();
    Answer retry = request.send();

    assertThat(first.body()).isEqualTo(noise(size));
    assertThat(first.header("Content-Length")).isEqualTo("" + size);
    if (size < 200_000) {
      assertThat(retry.body()).isEqualTo(noise(size));
    } else {
      assertThat(retry.outcome()).isEqualTo("410 response-not-stored");
    }
    assertThat(app.runs()).isEqualTo(before + 1);
  }
}

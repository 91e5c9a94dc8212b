package dev.semel.webflux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A client that goes away cancels nothing, until going on can add nothing to the record. */
@ExtendWith(LoopWatch.class)
class HangUpTest {
  private final App app = Shop.shared();
  private final String key = UUID.randomUUID().toString();
  private final AtomicInteger cancelled = app.bean(Orders.class).cancelled;

  @ParameterizedTest
  @CsvSource({
    "/api/slow/, 200 replay, is done",
    "/api/stream/, 200 replay, secondthird",
    "/api/events/, 200 replay, third",
    "/kotlin/pay/, 200 replay, USD",
    "/api/throws/status/, 402 replay, no funds",
    "/api/throws/stock/, 409 replay, sold out",
    "/api/throws/advised/, 402 replay, declined",
    "/api/throws/plain/, 500 outcome-unknown, reference"
  })
  void retryGetsTheWholeResponse(String path, String outcome, String text) {
    int before = app.runs();
    Http retry = app.post(path + key).key(key);

    app.hangUpOn(path + key, key);
    assertThat(retry.send().outcome()).isEqualTo("409 in-progress");
    app.open(key);

    Answer answer = Wait.until(retry::send, got -> !got.outcome().equals("409 in-progress"));
    assertThat(answer.outcome()).isEqualTo(outcome);
    assertThat(answer.text()).contains(text);
    assertThat(app.runs()).isEqualTo(before + 1);
  }

  @Test
  void bareHandlerIsCancelled() {
    int before = cancelled.get();

    app.hangUpOn("/bare/slow/" + key, key);

    Wait.until(() -> cancelled.get() == before + 1);
  }

  @Test
  void timeoutInFrontDoesNotCancelTheHandler() {
    Http request = app.post("/api/slow/" + key);
    int before = app.runs();

    assertThat(request.header("X-Front", "timeout").send().status()).isEqualTo(504);
    Wait.until(() -> app.runs() > before);
    app.open(key);

    assertThat(request.settle().text()).isEqualTo("run " + (before + 1) + " is done");
  }

  @Test
  void eventsReachTheClientAsTheyAreWritten() throws IOException {
    try (InputStream events = app.post("/api/events/" + key).open().body()) {
      assertThat(new String(events.readNBytes(9), UTF_8)).startsWith("data:").contains("run");
      app.open(key);
      assertThat(new String(events.readAllBytes(), UTF_8)).endsWith("third\n\n");
    }
  }

  @Test
  void streamWithNoEndIsStoppedOnceItCannotBeStored() {
    int before = cancelled.get();

    app.hangUpOn("/api/endless", key);

    assertThat(app.post("/api/endless").key(key).settle().outcome())
        .isEqualTo("410 response-not-stored");
    assertThat(cancelled).hasValue(before + 1);
  }

  @Test
  void handlerThatNobodyWaitsForIsCancelledAfterMaxRun() {
    int before = cancelled.get();

    app.hangUpOn("/api/brief/" + key, key);

    Wait.until(() -> cancelled.get() == before + 1);
    assertThat(app.post("/api/brief/" + key).key(key).settle().outcome())
        .isEqualTo("500 outcome-unknown");
  }

  @Test
  void halfAnUploadRunsNothingAndLeavesNoFile() {
    int before = app.runs();

    app.hangUp(
        App.head("/api/raw", key, "application/octet-stream", 600_000) + "x".repeat(300_000),
        () -> !RequestsTest.openBodyFiles().isEmpty());

    Wait.until(RequestsTest::openBodyFiles, Set::isEmpty);
    assertThat(app.post("/api/raw").key(key).send().outcome()).isEqualTo("200");
    assertThat(app.runs()).isEqualTo(before + 1);
  }
}

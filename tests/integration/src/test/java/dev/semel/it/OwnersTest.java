package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Logs;
import jakarta.servlet.AsyncContext;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OwnersTest extends RedisTest {
  private Node node() {
    return closing(new Node(Container.JETTY, List.of(), "store=" + redis.url(), "lease=1s"));
  }

  @Test
  void handlerThatOutlastsItsLeaseIsRenewed() {
    Site site = near("lease=1s");
    Site other = far("unknown-outcome=rerun");
    site.handler = Handler.CREATES.after(gate);
    Http request = site.post();
    CompletableFuture<Answer> first = site.begin(request);
    letPass(Duration.ofMillis(2500));

    assertThat(request.to(other.port).send().outcome()).isEqualTo("409 in-progress");
    gate.countDown();
    expectReplay(first.join(), request.to(other.port).send());
    assertThat(site.runs() + other.runs()).isOne();
  }

  @Test
  void ownerKilledAfterTheSideEffectLeavesTheOutcomeUnknown() {
    Node node = node();
    Site other = far();
    Http request = other.post();
    var unused = node.begin(request);
    node.process.kill();

    assertThat(request.settle().outcome()).isEqualTo("500 outcome-unknown");
    assertThat(node.runs() + other.runs()).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void frozenOwnersResultIsKeptUnlessItWasTakenOver(boolean takenOver) {
    Node node = node();
    Site other = far("unknown-outcome=" + (takenOver ? "rerun" : "hold"));
    Http request = other.post();
    CompletableFuture<Answer> first = node.begin(request);
    node.process.freeze();
    Answer meanwhile = request.settle();
    node.process.thaw();
    node.letHandlersGo();

    assertThat(List.of(first.join().outcome(), meanwhile.outcome()))
        .containsExactly("200", takenOver ? "201" : "500 outcome-unknown");
    assertThat(request.send().text()).isEqualTo((takenOver ? meanwhile : first.join()).text());
    assertThat(other.runs()).isEqualTo(takenOver ? 1 : 0);
  }

  @Test
  void runPastMaxRunLapsesAndMayStillComplete() {
    Site site = near("lease=300ms", "max-run=200ms");
    site.handler = Handler.CREATES.after(gate);
    Http request = site.post();
    CompletableFuture<Answer> first = site.begin(request);

    assertThat(request.settle().outcome()).isEqualTo("500 outcome-unknown");
    gate.countDown();
    expectReplay(first.join(), request.send());
  }

  /** One after another, the 300 renewals would take a minute. */
  @Test
  void hundredsOfLongHandlersOnSlowLinkAllStayAlive() {
    Site site = near("lease=3s", "store-timeout=5s");
    Site other = far();
    Queue<AsyncContext> running = new ConcurrentLinkedQueue<>();
    site.handler =
        (request, response) -> {
          AsyncContext async = request.startAsync();
          async.setTimeout(0);
          running.add(async);
        };
    relay.delay(Duration.ofMillis(200));
    List<Http> requests = Stream.generate(site::post).limit(300).toList();
    List<CompletableFuture<Answer>> answers = requests.stream().map(Http::start).toList();
    until(() -> running.size() == 300);
    letPass(Duration.ofSeconds(4));

    assertThat(requests)
        .allSatisfy(
            request ->
                assertThat(request.to(other.port).send().outcome()).isEqualTo("409 in-progress"));
    relay.mend();
    running.forEach(AsyncContext::complete);
    assertThat(answers).allSatisfy(answer -> assertThat(answer.join().status()).isEqualTo(200));
  }

  @Test
  void handlerThatLeavesItsThreadInterruptedIsRecorded() {
    Site site = site(Container.TOMCAT, through(relay.port()));
    relay.delay(Duration.ofMillis(50));
    site.handler =
        (request, response) -> {
          Thread.currentThread().interrupt();
          response.getWriter().print(request.getInputStream().readAllBytes().length);
        };

    Http request = site.post().body("text/plain", new byte[100_000]);

    // Tomcat drops the connection of an interrupted thread, with or without the filter.
    request.send();
    Answer retry = request.send();

    assertThat(retry.outcome() + " " + retry.text()).isEqualTo("200 replay 100000");
    assertThat(site.runs()).isEqualTo(1);
  }

  @Test
  void shutdownWaitsForRunningRequestsAndPendingCompletions() {
    Site site = near("shutdown-wait=50s");
    Site other = far();
    site.handler = Handler.CREATES.after(gate);
    Http request = site.post();
    CompletableFuture<Answer> first = site.begin(request);
    var shutdown =
        CompletableFuture.runAsync(site.guard::destroy, task -> new Thread(task).start());
    until(() -> request.send().outcome().equals("503 store-unavailable"));
    relay.cut();
    gate.countDown();
    first.join();

    assertThat(shutdown).isNotDone();
    relay.mend();
    shutdown.join();
    expectReplay(first.join(), request.to(other.port).send());
  }

  @Test
  void shutdownGivesUpAfterShutdownWait() {
    Site site = near("shutdown-wait=100ms");
    site.handler = Handler.CREATES.after(gate);
    CompletableFuture<Answer> first = site.begin(site.post());
    Logs logs = closing(new Logs());
    site.guard.destroy();

    assertThat(logs.text()).contains("shutdown-wait is over with 1 runs");
    gate.countDown();
    assertThat(first.join().status()).isEqualTo(201);
  }
}

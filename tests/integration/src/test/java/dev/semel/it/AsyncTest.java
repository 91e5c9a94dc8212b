package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.Relay;
import dev.semel.rig.Tier;
import dev.semel.rig.Wait;
import dev.semel.store.Store;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag(Tier.QUICK)
class AsyncTest extends ContainerTest {
  private static final UnaryOperator<Http> AS_IS = UnaryOperator.identity();
  private static final Handler ANSWERS =
      (request, response) -> {
        response.setStatus(202);
        response.setHeader("X-Late", "1");
        response.getOutputStream().print("late");
        response.flushBuffer();
      };

  private interface Work {
    void on(AsyncContext async) throws Exception;
  }

  /** Starts async, and does the work on a thread that is not the container's. */
  private static Handler later(Work work) {
    return (request, response) -> {
      AsyncContext async = request.startAsync();
      new Thread(
              new FutureTask<>(
                  () -> {
                    work.on(async);
                    return null;
                  }))
          .start();
    };
  }

  private static void answer(AsyncContext async) throws Exception {
    ANSWERS.handle(
        (HttpServletRequest) async.getRequest(), (HttpServletResponse) async.getResponse());
    async.complete();
  }

  @Test
  void completeReplaysFromAnyThread() {
    assertThat(agree(later(AsyncTest::answer), AS_IS).text()).isEqualTo("late");
    agree((request, response) -> answer(request.startAsync(request, response)), AS_IS);
    agree(
        (request, response) ->
            request
                .startAsync()
                .start(
                    () ->
                        Io.get(
                            () -> {
                              answer(request.getAsyncContext());
                              return null;
                            })),
        AS_IS);
  }

  @Test
  void dispatchReplaysAlsoWhenItGoesAsyncAgain() {
    assertThat(agree(later(AsyncContext::dispatch), ANSWERS, AS_IS).text()).isEqualTo("late");
    agree(later(async -> async.dispatch("/view")), later(AsyncTest::answer), AS_IS);
    agree(later(AsyncContext::dispatch), (request, response) -> {}, AS_IS);
    agree(
        later(AsyncContext::dispatch),
        (request, response) -> response.sendError(402, "declined"),
        AS_IS);
  }

  @Test
  void dispatchIsRecordedBeforeTheClientSeesItsEnd() {
    var completions = new Semaphore(0);
    Store real = store();
    Store slow =
        (Store)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Store.class},
                (proxy, method, arguments) -> {
                  if (method.getName().equals("complete")) {
                    completions.release();
                    Wait.on(gate);
                  }
                  return method.invoke(real, arguments);
                });
    Site site = site(container, Site.settings("store-timeout=60s").store(slow));
    site.handler = later(AsyncContext::dispatch);
    site.view = ANSWERS;
    // The pointer of an anonymous caller would be a completion too.
    Http request = site.post().header("X-User", "ann");
    CompletableFuture<Answer> first = request.start();
    completions.acquireUninterruptibly();

    assertThat(request.send().outcome()).isEqualTo("409 in-progress");
    assertThat(first).isNotDone();
    gate.countDown();
    expectReplay(first.join(), request.send());
  }

  @Test
  void dispatchOutsideTheFiltersMappingIsRecordedToo() {
    Site site = site();
    site.handler = later(async -> async.dispatch("/elsewhere/page"));
    site.view = Handler.AS_TOLD;
    Http request = site.post();
    Http failing = site.post().header("X-Status", "throw");

    expectReplay(request.send(), request.settle());
    assertThat(List.of(failing.send().outcome(), failing.settle().outcome()))
        .containsExactly("500", "500 outcome-unknown");
  }

  @Test
  void exceptionInDispatchLeavesTheOutcomeUnknown() {
    Site site = site();
    site.handler = later(AsyncContext::dispatch);
    site.view = Handler.AS_TOLD;
    Http request = site.post().header("X-Status", "throw");

    assertThat(outcomes(request, request)).containsExactly("500", "500 outcome-unknown");
  }

  @Test
  void dispatchThatIsDeniedDoesNotFreeTheKey() {
    Site site = site();
    site.handler = later(AsyncContext::dispatch);
    site.view = Handler.AS_TOLD;
    Http limited = site.post();

    twice(site, site.post().header("X-Status", "403"));
    assertThat(outcomes(limited.header("X-Status", "429"), limited)).containsExactly("429", "201");
  }

  @Test
  void timeoutNeverFreesTheKeyAndListenersHearOfIt() {
    Site site = site("unknown-outcome=rerun");
    var events =
        new Events(
            async -> {
              var response = (HttpServletResponse) async.getResponse();
              response.setStatus(503);
              response.setHeader("Retry-After", "1");
              response.getOutputStream().print("slow");
              async.complete();
            });
    site.handler =
        (request, response) -> {
          AsyncContext async = request.startAsync();
          async.setTimeout(50);
          async.addListener(events);
        };
    Http request = site.post();

    assertThat(request.send())
        .extracting(Answer::status, Answer::text)
        .containsExactly(503, "slow");
    assertThat(request.send().outcome()).isEqualTo("500 outcome-unknown");
    until(() -> events.heard.equals(List.of("timeout", "complete")));
  }

  @Test
  void eventsArriveAsTheyAreWritten() throws IOException {
    Site site = site();
    site.handler =
        later(
            async -> {
              async.getResponse().setContentType("text/event-stream");
              async.getResponse().getWriter().print("data: 1\n");
              async.getResponse().getWriter().flush();
              Wait.on(gate);
              async.getResponse().getWriter().print("data: 2\n");
              async.complete();
            });
    Http request = site.post();
    try (var lines = new BufferedReader(new InputStreamReader(request.open().body(), UTF_8))) {
      assertThat(lines.readLine()).isEqualTo("data: 1");
      gate.countDown();
      assertThat(lines.lines()).containsExactly("data: 2");
    }

    assertThat(request.send().text()).isEqualTo("data: 1\ndata: 2\n");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void hangUpDuringAsyncStreamLosesNothing(boolean endsByDispatch) throws IOException {
    Site site = site();
    var events = new Events(async -> {});
    site.view = (request, response) -> {};
    site.handler =
        later(
            async -> {
              async.addListener(events);
              ServletResponse response = async.getResponse();
              response.setContentType("text/event-stream");
              response.flushBuffer();
              Wait.on(gate);
              for (int i = 0; i < 20; i++) {
                response
                    .getOutputStream()
                    .print("data: " + async.getRequest().getContentType() + "\n");
                response.flushBuffer();
                // A round trip gives the container time to notice the hang-up.
                Http.get(site.port, "/orders").method("OPTIONS").send();
              }
              (endsByDispatch ? (Runnable) async::dispatch : (Runnable) async::complete).run();
            });
    try (var request = RawRequest.whole(site, "k")) {
      assertThat(request.statusLine()).contains("200");
    }
    gate.countDown();

    assertThat(site.post().key("k").json("{}").settle().text())
        .isEqualTo("data: application/json\n".repeat(20));
    until(() -> events.heard.equals(List.of("complete")));
  }

  @Test
  void droppedHttp2ConnectionLosesNothing() {
    Site site = site();
    site.view = ANSWERS;
    site.handler =
        later(
            async -> {
              Wait.on(gate);
              async.dispatch();
            });
    Relay relay = closing(new Relay(site.port));
    Http request = site.post();
    Http.get(relay.port(), "/orders").method("OPTIONS").http2().send();
    CompletableFuture<Answer> lost = site.begin(request.to(relay.port()).http2());
    relay.cut();
    assertThat(lost.join().status()).isZero();
    assertThat(Stream.generate(() -> request.send().outcome()).limit(10))
        .containsOnly("409 in-progress");
    gate.countDown();

    assertThat(request.settle())
        .extracting(Answer::outcome, Answer::text)
        .containsExactly("202 replay", "late");
  }

  @Test
  void nonBlockingWriteReplays() {
    assertThat(agree(nonBlocking(false), AS_IS).body()).hasSize(300_000);
  }

  @Test
  void failureInNonBlockingCallbackLeavesTheOutcomeUnknown() {
    Site site = site();
    site.handler = nonBlocking(true);
    Http request = site.post();

    assertThat(outcomes(request, request)).containsExactly("500", "500 outcome-unknown");
  }

  private static Handler nonBlocking(boolean fails) {
    return (request, response) -> {
      AsyncContext async = request.startAsync();
      ServletOutputStream out = response.getOutputStream();
      out.setWriteListener(
          new WriteListener() {
            private int chunks;

            @Override
            public void onWritePossible() throws IOException {
              if (fails) {
                throw new IOException("as told");
              }
              while (out.isReady()) {
                if (chunks++ == 30) {
                  async.complete();
                  return;
                }
                out.write(new byte[10_000]);
              }
            }

            @Override
            public void onError(Throwable failure) {}
          });
    };
  }

  private static final class Events implements AsyncListener {
    final List<String> heard = new CopyOnWriteArrayList<>();
    private final Work onTimeout;

    Events(Work onTimeout) {
      this.onTimeout = onTimeout;
    }

    @Override
    public void onTimeout(AsyncEvent event) {
      heard.add("timeout");
      Io.get(
          () -> {
            onTimeout.on(event.getAsyncContext());
            return null;
          });
    }

    @Override
    public void onComplete(AsyncEvent event) {
      heard.add("complete");
    }

    @Override
    public void onError(AsyncEvent event) {
      heard.add("error");
    }

    @Override
    public void onStartAsync(AsyncEvent event) {
      heard.add("start");
    }
  }
}

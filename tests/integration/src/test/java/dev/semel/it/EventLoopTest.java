package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Listener;
import dev.semel.redis.RedisStore;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.RedisServer;
import dev.semel.store.StoreException;
import io.lettuce.core.RedisClient;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultEventLoopGroupProvider;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** A handler that ends its response on the very thread that must read the store's answer. */
class EventLoopTest extends ContainerTest {
  private interface Ending {
    void end(AsyncContext async, HttpServletResponse response) throws Exception;
  }

  private static final List<Ending> ENDINGS =
      List.of(
          (async, response) -> {
            response.getOutputStream().print("paid");
            async.complete();
          },
          (async, response) -> {
            response.setContentLength(4);
            response.getOutputStream().print("paid");
            letRecordingBegin();
            response.flushBuffer();
            response.getOutputStream().close();
            async.complete();
          },
          (async, response) -> {
            response.getWriter().print("paid");
            response.getWriter().close();
            letRecordingBegin();
            async.complete();
          },
          (async, response) -> {
            try (var out = response.getOutputStream()) {
              out.print("paid");
              async.complete();
            }
          },
          (async, response) -> {
            response.sendRedirect("/paid");
            async.complete();
          });

  private static void letRecordingBegin() {
    until(() -> someThreadIsIn("RunEnder.answered"));
  }

  private static boolean someThreadIsIn(String method) {
    return Thread.getAllStackTraces().values().stream()
        .anyMatch(stack -> List.of(stack).toString().contains(method));
  }

  @Test
  void waitsForNothing() {
    RedisServer redis = closing(RedisServer.start());
    var loops = new DefaultEventLoopGroupProvider(1);
    ClientResources resources = ClientResources.builder().eventLoopGroupProvider(loops).build();
    closing(() -> loops.shutdown(0, 1, SECONDS).get());
    closing(() -> resources.shutdown(0, 1, SECONDS).get());
    RedisClient client = closing(RedisClient.create(resources, redis.url()));
    var commands = client.connect().async();
    List<String> failures = new CopyOnWriteArrayList<>();
    Listener listener =
        new Listener() {
          @Override
          public void storeFailed(String operation, StoreException failure) {
            failures.add(operation + ": " + failure.getMessage());
          }
        };
    Site site =
        site(
            container,
            Site.settings("store-timeout=10s")
                .store(closing(RedisStore.using(client)))
                .listener(listener));

    for (Ending ending : ENDINGS) {
      var returned = new CompletableFuture<String>();
      site.handler =
          (request, response) -> {
            AsyncContext async = request.startAsync();
            var unused =
                commands
                    .blpop(0, "go")
                    .thenRun(
                        () -> {
                          try {
                            ending.end(async, response);
                            returned.complete(Thread.currentThread().getName());
                          } catch (Exception e) {
                            returned.completeExceptionally(e);
                          }
                        });
          };
      Http request = site.post();
      CompletableFuture<Answer> first = site.begin(request);
      until(() -> !someThreadIsIn("Exchange.handle"));
      redis.cli("rpush", "go", "now");

      assertThat(returned.join()).startsWith("lettuce-");
      expectReplay(first.join(), request.send());
      assertThat(failures).isEmpty();
    }
    assertThat(site.runs()).isEqualTo(ENDINGS.size());
  }
}

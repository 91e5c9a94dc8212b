package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Wait;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A burst of responses that together are more than the heap can record. */
class LargeResponsesTest extends SiteTest {
  private static final int CALLERS = 150;
  private static final int SIZE = 1 << 20;

  /** Its handlers all write their response before the first one returns. */
  static final class Server {
    public static void main(String[] arguments) throws InterruptedException {
      var body = new byte[SIZE];
      new Random(1).nextBytes(body);
      var written = new CountDownLatch(CALLERS);
      Handler handler =
          (request, response) -> {
            System.out.println("handler ran");
            int step = Integer.parseInt(request.getHeader("X-Step"));
            if (request.getHeader("X-Length") != null) {
              response.setContentLength(SIZE);
            }
            for (int at = 0; at < SIZE; at += step) {
              response.getOutputStream().write(body, at, step);
            }
            written.countDown();
            Wait.on(written);
          };
      var guard = Site.settings("store=" + arguments[1], "store-timeout=30s").build();
      var unused = new Site(Container.TOMCAT, guard, Integer.parseInt(arguments[0]), handler);
      System.out.println("node is up");
      Thread.currentThread().join();
    }

    private Server() {}
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory", "redis"})
  void everyFirstCallerGetsItsResponseAndEveryRetryTheTruth(String store) {
    int port = Io.freePort();
    Child node =
        closing(
                Child.java(
                    "-XX:-UseSerialGC",
                    "-XX:+UseG1GC",
                    "-XX:+ExitOnOutOfMemoryError",
                    "-cp",
                    System.getProperty("java.class.path"),
                    Server.class.getName(),
                    Integer.toString(port),
                    store.equals("redis") ? closing(RedisServer.start()).url() : store))
            .awaitOutput("node is up");
    Http post = Http.post(port, "/orders");
    List<Http> requests =
        IntStream.range(0, CALLERS)
            .mapToObj(
                i ->
                    (i % 3 == 0 ? post.header("X-Length", "yes") : post)
                        .newKey()
                        .header("X-Step", Integer.toString(i % 2 == 0 ? 4096 : SIZE)))
            .toList();

    assertThat(sendAll(requests)).as(node::output).containsOnly("200 whole");
    assertThat(sendAll(requests)).as(node::output).containsOnly("200 whole", "410");
    assertThat(node.output().lines().filter("handler ran"::equals)).hasSize(CALLERS);
    assertThat(node.output()).contains("too many large responses");
    if (store.equals("redis")) {
      List<Http> next = List.of(post.newKey().header("X-Step", "4096"));
      assertThat(List.of(sendAll(next), sendAll(next))).containsOnly(List.of("200 whole"));
    }
  }

  private static List<String> sendAll(List<Http> requests) {
    return Wait.forAll(
        requests.size(),
        CALLERS,
        i -> {
          try {
            HttpResponse<InputStream> answer = requests.get(i).open();
            try (InputStream body = answer.body()) {
              long size = body.transferTo(OutputStream.nullOutputStream());
              return answer.statusCode() + (size == SIZE ? " whole" : "");
            }
          } catch (Exception e) {
            return e.toString();
          }
        });
  }
}

package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.core.Ordered;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.server.WebHandler;
import reactor.core.publisher.Mono;

/** Thousands of requests at once on WebFlux and Redis, in a JVM with a 256MB heap. */
class WebFluxCrowdTest {
  private static final Duration LONG = Duration.ofMinutes(3);

  @AutoClose static final RedisServer redis = RedisServer.start();

  @AutoClose
  static final Child node =
      Child.java(
              "-XX:+ExitOnOutOfMemoryError",
              "-XX:ActiveProcessorCount=2",
              "-cp",
              System.getProperty("java.class.path"),
              Server.class.getName(),
              redis.url())
          .awaitOutput("is up");

  private static final int PORT =
      Integer.parseInt(node.output().replaceAll("(?s).*port (\\d+) is up.*", "$1"));

  private final List<Socket> clients = new ArrayList<>();

  /** Holds each run until its path is opened, and tells its counts to a GET. */
  static final class Server implements WebHandler, WebFilter, Ordered {
    private final Map<String, CompletableFuture<Void>> gates = new ConcurrentHashMap<>();
    private final AtomicInteger present = new AtomicInteger();
    private final AtomicInteger runs = new AtomicInteger();

    public static void main(String[] arguments) {
      var app =
          new WebFluxApp(
              beans -> beans.getBeanFactory().registerSingleton("webHandler", new Server()),
              "store=" + arguments[0],
              "wait=5m",
              // A busy test machine may leave this JVM without a processor for seconds.
              "store-timeout=30s");
      System.out.println("port " + app.port() + " is up");
    }

    @Override
    public int getOrder() {
      return 0;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
      present.incrementAndGet();
      return chain.filter(exchange).doFinally(signal -> present.decrementAndGet());
    }

    @Override
    public Mono<Void> handle(ServerWebExchange exchange) {
      CompletableFuture<Void> gate =
          gates.computeIfAbsent(
              exchange.getRequest().getPath().value(), path -> new CompletableFuture<>());
      String counts =
          "{\"others\":%d,\"runs\":%d,\"threads\":%d}"
              .formatted(
                  present.get() - 1,
                  runs.get(),
                  ManagementFactory.getThreadMXBean().getPeakThreadCount());
      ServerHttpResponse response = exchange.getResponse();
      return switch (exchange.getRequest().getMethod().name()) {
        case "POST" -> {
          runs.incrementAndGet();
          response
              .getHeaders()
              .setContentLength(exchange.getRequest().getHeaders().getContentLength());
          yield Mono.fromFuture(gate, true)
              .then(response.writeWith(exchange.getRequest().getBody()));
        }
        case "PUT" -> Mono.fromRunnable(() -> gate.complete(null));
        default ->
            response.writeWith(Mono.just(response.bufferFactory().wrap(counts.getBytes(UTF_8))));
      };
    }
  }

  @AfterEach
  void hangUp() throws IOException {
    for (Socket client : clients) {
      client.close();
    }
  }

  @Test
  void fiveThousandDuplicatesWaitOnAFewThreads() throws IOException {
    int before = count("runs");

    send(5001, "/one", client -> "one", 100);
    until(LONG, () -> count("others"), others -> others == 5001);

    assertThat(openAndCount("/one", 100)).isEqualTo(Map.of("first", 1, "replay", 5000));
    assertThat(count("runs")).isEqualTo(before + 1);
    assertThat(count("threads")).isLessThan(40);
  }

  @Test
  void thousandRunsAtOnceFitTheHeap() throws IOException {
    int before = count("runs");

    send(1000, "/many", client -> "many-" + client, 50_000);
    until(LONG, () -> count("runs"), runs -> runs == before + 1000);

    assertThat(openAndCount("/many", 50_000)).isEqualTo(Map.of("first", 1000));
  }

  private void send(int count, String path, IntFunction<String> key, int size) throws IOException {
    String body = body(size);
    for (int i = 0; i < count; i++) {
      var client = new Socket(Io.loopback(), PORT);
      clients.add(client);
      client.setSoTimeout((int) LONG.toMillis());
      String head =
          "POST %s HTTP/1.0\r\nIdempotency-Key: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
              .formatted(path, key.apply(i), body.length());
      client.getOutputStream().write((head + body).getBytes(UTF_8));
    }
  }

  /** Lets the handlers end, and counts the answers by kind. A wrong one is a kind of its own. */
  private Map<String, Integer> openAndCount(String path, int size) throws IOException {
    Http.get(PORT, path).method("PUT").send();
    Map<String, Integer> kinds = new TreeMap<>();
    for (Socket client : clients) {
      String answer = new String(client.getInputStream().readAllBytes(), UTF_8);
      String kind = answer.contains("Idempotent-Replayed: true") ? "replay" : "first";
      kinds.merge(
          answer.endsWith(body(size)) ? kind : answer.lines().findFirst().orElse(""),
          1,
          Integer::sum);
    }
    return kinds;
  }

  private static String body(int size) {
    return "{\"note\":\"" + "x".repeat(size) + "\"}";
  }

  private static int count(String name) {
    return Http.get(PORT, "/").send().json().get(name).asInt();
  }
}

package dev.semel.spring.it;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.semel.rig.Io;
import dev.semel.rig.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;

/**
 * A reverse proxy that serves an application under {@link #PREFIX}, without telling it, and can
 * stall its changes.
 */
final class PrefixProxy implements AutoCloseable {
  static final String PREFIX = "/edge/eu";
  private static final Set<String> OWN_HEADERS =
      Set.of("connection", "content-length", "host", "transfer-encoding");

  /** Each POST waits for this. */
  volatile CountDownLatch gate = new CountDownLatch(0);

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private final int target;

  PrefixProxy(int target) {
    this.target = target;
    server =
        Io.get(
            () -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
    server.createContext(PREFIX, this::forward);
    server.setExecutor(threads);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + PREFIX;
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void forward(HttpExchange exchange) throws IOException {
    if (exchange.getRequestMethod().equals("POST")) {
      Wait.on(gate);
    }
    HttpRequest.Builder request =
        HttpRequest.newBuilder(
                URI.create(
                    "http://127.0.0.1:"
                        + target
                        + exchange.getRequestURI().toString().substring(PREFIX.length())))
            .method(
                exchange.getRequestMethod(),
                HttpRequest.BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()))
            .header("X-Forwarded-Host", exchange.getRequestHeaders().getFirst("Host"));
    copy(exchange.getRequestHeaders(), request::header);
    HttpResponse<byte[]> response =
        Io.get(() -> client.send(request.build(), HttpResponse.BodyHandlers.ofByteArray()));
    copy(response.headers().map(), exchange.getResponseHeaders()::add);
    exchange.sendResponseHeaders(
        response.statusCode(), response.body().length == 0 ? -1 : response.body().length);
    exchange.getResponseBody().write(response.body());
    exchange.close();
  }

  private static void copy(Map<String, List<String>> headers, BiConsumer<String, String> to) {
    headers.forEach(
        (name, values) ->
            values.stream()
                .filter(value -> !OWN_HEADERS.contains(name.toLowerCase(Locale.ROOT)))
                .forEach(value -> to.accept(name, value)));
  }
}

package dev.semel.it.transfers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.semel.rig.Io;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** The JDK's HTTP server, which starts far sooner than a container. Calls are paths. */
final class Endpoint implements AutoCloseable {
  record Reply(int status, String text) {}

  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  Endpoint(int port, Function<List<String>, Reply> handler) {
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    server = Io.get(() -> HttpServer.create(address, 100));
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            Reply reply =
                handler.apply(List.of(exchange.getRequestURI().getPath().substring(1).split("/")));
            byte[] text = reply.text().getBytes(UTF_8);
            exchange.sendResponseHeaders(reply.status(), text.length);
            exchange.getResponseBody().write(text);
          }
        });
    server.setExecutor(threads);
    server.start();
  }

  int port() {
    return server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}

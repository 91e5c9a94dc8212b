package dev.semel.webflux;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerResponse;

/** A server behind a gateway. The last segment of the path says how it answers, or fails to. */
final class Upstream implements AutoCloseable {
  /** The headers of each request that has arrived. */
  final List<HttpHeaders> requests = new CopyOnWriteArrayList<>();

  private final DisposableServer server;

  Upstream() {
    server =
        HttpServer.create()
            .host("127.0.0.1")
            .port(0)
            .handle(
                (request, response) -> {
                  requests.add(request.requestHeaders().copy());
                  String way = request.fullPath().replaceAll(".*/", "");
                  if (way.equals("unread")) {
                    return refuseAndClose(response);
                  }
                  return request
                      .receive()
                      .aggregate()
                      .asString()
                      .defaultIfEmpty("")
                      .flatMapMany(body -> answer(way, body, response));
                })
            .bindNow();
  }

  private static Publisher<Void> answer(String way, String body, HttpServerResponse response) {
    Mono<Void> drop =
        Mono.<Void>fromRunnable(
                () ->
                    response.withConnection(
                        connection ->
                            connection
                                .channel()
                                .writeAndFlush(Unpooled.EMPTY_BUFFER)
                                .addListener(ChannelFutureListener.CLOSE)))
            .then(Mono.never());
    return switch (way) {
      case "silent" -> Mono.never();
      case "drop" -> drop;
      case "stall" -> half(response).then(Mono.never());
      case "cut" -> half(response).then(drop);
      case "cut-stream" ->
          response.sse().sendString(Flux.just("data: 1\n\n").hide()).then().then(drop);
      default -> response.status(Integer.parseInt(way)).sendString(Mono.just(body));
    };
  }

  /** As gunicorn does it, with the request's body still on its way. */
  private static Mono<Void> refuseAndClose(HttpServerResponse response) {
    return response.status(401).keepAlive(false).send();
  }

  private static Mono<Void> half(HttpServerResponse response) {
    return response
        .header("Content-Length", "8")
        .header("Location", "/orders/1")
        .sendString(Flux.just("half").hide())
        .then();
  }

  int port() {
    return server.port();
  }

  @Override
  public void close() {
    server.disposeNow();
  }
}

package dev.semel.spring.internal.webflux;

import java.nio.ByteBuffer;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * A body on its way to the client while the handler is still writing it. It is given one piece at a
 * time, and once the client is gone it takes each at once and drops it.
 */
final class ClientStream {
  private record Piece(ByteBuffer bytes, Sinks.Empty<Void> taken) {}

  private final Sinks.Many<Piece> pieces = Sinks.unsafe().many().unicast().onBackpressureBuffer();
  private final Sinks.Empty<Void> written = Sinks.empty();
  private volatile boolean over;

  /** Begins the write, which commits the response when it has its first piece. */
  ClientStream(ServerHttpResponse response, boolean flushes, Client client, ContextView context) {
    Flux<DataBuffer> body =
        pieces
            .asFlux()
            .map(
                piece -> {
                  piece.taken().tryEmitEmpty();
                  return response.bufferFactory().wrap(piece.bytes());
                });
    client
        .whileThere(
            () ->
                flushes
                    ? response.writeAndFlushWith(body.map(Mono::just))
                    : response.writeWith(body))
        .doOnTerminate(() -> over = true)
        .subscribe(null, written::tryEmitError, written::tryEmitEmpty, Context.of(context));
  }

  /** Completes when the server has taken the piece, so that a slow client slows the handler. */
  Mono<Void> send(ByteBuffer bytes) {
    return Mono.defer(
        () -> {
          if (over || !bytes.hasRemaining()) {
            return Mono.empty();
          }
          var piece = new Piece(bytes, Sinks.empty());
          pieces.tryEmitNext(piece);
          return Mono.firstWithSignal(piece.taken().asMono(), written.asMono().onErrorComplete());
        });
  }

  /** Whether the client takes no more. */
  boolean isOver() {
    return over;
  }

  /** Ends the body, and gives the result of the write. */
  Mono<Void> end() {
    return Mono.fromRunnable(pieces::tryEmitComplete).then(written.asMono());
  }

  /** Ends the body so that the client sees that it is not whole. */
  Mono<Void> breakOff(Throwable failure) {
    return Mono.fromRunnable(() -> pieces.tryEmitError(failure)).then(written.asMono());
  }
}

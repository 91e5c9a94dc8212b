package dev.semel.spring.internal.webflux;

import dev.semel.internal.http.Ending.Kind;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Writes a body that is all at hand, be it a first response or its replay. */
final class WholeBody {
  private WholeBody() {}

  /**
   * Whether a filter in front sees the body. Such a filter often changes a {@code Flux} and passes
   * a {@code Mono} on, or the reverse.
   */
  static boolean isWatched(ServerHttpResponse response) {
    return response instanceof ServerHttpResponseDecorator;
  }

  /**
   * A filter gets it in the way that the handler gave it. The server gets it in the cheapest way
   * that is framed alike.
   */
  static Mono<Void> write(byte[] bytes, Kind given, ServerHttpResponse response) {
    Mono<DataBuffer> single = Mono.fromSupplier(() -> response.bufferFactory().wrap(bytes));
    Flux<DataBuffer> pieces = bytes.length == 0 ? Flux.empty() : single.flux().hide();
    boolean hasLength =
        bytes.length > 0 && response.getHeaders().getContentLength() == bytes.length;
    if (isWatched(response)) {
      return switch (given) {
        case SINGLE -> response.writeWith(single);
        case PIECES -> response.writeWith(pieces);
        case FLUSHED -> response.writeAndFlushWith(pieces.map(Mono::just));
        // The record does not say, and Spring sets the length of a single buffer.
        default -> response.writeWith(hasLength ? single : pieces);
      };
    }
    boolean isSingle = given != Kind.PIECES && given != Kind.FLUSHED;
    return WaitingBytes.isLarge(bytes.length)
        ? WaitingBytes.write(bytes, isSingle, response)
        : response.writeWith(isSingle || hasLength ? single : pieces);
  }
}

package dev.semel.spring.internal.gateway;

import static org.springframework.cloud.gateway.support.ServerWebExchangeUtils.CLIENT_RESPONSE_ATTR;

import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.http.StoredResponse;
import dev.semel.spring.internal.webflux.GzippedReplay;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.compression.JdkZlibDecoder;
import io.netty.handler.codec.compression.ZlibWrapper;
import java.io.EOFException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClientResponse;

/**
 * Fails an answer that ends with its connection, if its content shows that it was cut short. With
 * neither a length nor chunks, HTTP cannot tell a dead upstream from one that has finished. JSON
 * and gzip have ends of their own.
 */
final class UnframedAnswer extends ServerHttpResponseDecorator {
  private final ServerWebExchange exchange;

  UnframedAnswer(ServerWebExchange exchange) {
    super(exchange.getResponse());
    this.exchange = exchange;
  }

  @Override
  public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
    HttpClientResponse answer = exchange.getAttribute(CLIENT_RESPONSE_ATTR);
    if (answer == null || isFramed(answer)) {
      return super.writeWith(body);
    }
    String coding = getHeaders().getFirst(HttpHeaders.CONTENT_ENCODING);
    if (coding != null && !coding.equalsIgnoreCase("identity")) {
      return super.writeWith(GzippedReplay.isGzip(coding) ? asGzip(body) : body);
    }
    HeaderValue type = HeaderValue.parse(getHeaders().getFirst(HttpHeaders.CONTENT_TYPE));
    boolean wide = String.valueOf(type.charset()).matches(".*UTF-(16|32).*");
    return super.writeWith(type.isJson() && !wide ? asJson(body) : body);
  }

  private static boolean isFramed(HttpClientResponse answer) {
    return answer.version().majorVersion() > 1
        || StoredResponse.forbidsBody(answer.status().code())
        || answer.responseHeaders().contains(HttpHeaders.CONTENT_LENGTH)
        || answer.responseHeaders().containsValue(HttpHeaders.TRANSFER_ENCODING, "chunked", true);
  }

  private static Flux<DataBuffer> asJson(Publisher<? extends DataBuffer> body) {
    var json = new JsonEnd();
    return checked(body, json::read, json::isReached);
  }

  private static Flux<DataBuffer> asGzip(Publisher<? extends DataBuffer> body) {
    var gzip = new JdkZlibDecoder(ZlibWrapper.GZIP, 0);
    return Flux.using(
        () -> new EmbeddedChannel(gzip),
        unpacker ->
            checked(
                body,
                bytes -> {
                  unpacker.writeInbound(Unpooled.wrappedBuffer(bytes));
                  unpacker.releaseInbound();
                },
                gzip::isClosed),
        EmbeddedChannel::finishAndReleaseAll);
  }

  private static Flux<DataBuffer> checked(
      Publisher<? extends DataBuffer> body, Consumer<byte[]> reader, BooleanSupplier isWhole) {
    return Flux.<DataBuffer>from(body)
        .doOnNext(
            buffer -> {
              int start = buffer.readPosition();
              var bytes = new byte[buffer.readableByteCount()];
              buffer.read(bytes).readPosition(start);
              reader.accept(bytes);
            })
        .doOnDiscard(DataBuffer.class, DataBufferUtils::release)
        .concatWith(
            Mono.defer(
                () ->
                    isWhole.getAsBoolean()
                        ? Mono.empty()
                        : Mono.error(
                            new EOFException("The answer stops before its content ends"))));
  }
}

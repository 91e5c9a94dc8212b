package dev.semel.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lettuce.core.RedisClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** {@link FloorFilter} on WebFlux: it buffers both bodies, and sends one or two commands. */
final class ReactiveFloor implements WebFilter {
  private static final byte[] RUNNING = {};

  private final RedisAsyncCommands<byte[], byte[]> redis;

  ReactiveFloor(String url) {
    redis = RedisClient.create(url).connect(ByteArrayCodec.INSTANCE).async();
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    byte[] key =
        requireNonNull(exchange.getRequest().getHeaders().getFirst("Idempotency-Key"))
            .getBytes(UTF_8);
    return bytes(exchange.getRequest().getBody())
        .flatMap(
            body ->
                Mono.fromCompletionStage(
                        redis.setGet(key, RUNNING, SetArgs.Builder.nx().px(30_000)))
                    .singleOptional()
                    .flatMap(
                        stored ->
                            stored.isPresent()
                                ? replay(stored.get(), exchange.getResponse())
                                : chain.filter(recorded(exchange, key, body))));
  }

  private ServerWebExchange recorded(ServerWebExchange exchange, byte[] key, byte[] body) {
    ServerHttpResponse real = exchange.getResponse();
    var request =
        new ServerHttpRequestDecorator(exchange.getRequest()) {
          @Override
          public Flux<DataBuffer> getBody() {
            return Flux.just(real.bufferFactory().wrap(body));
          }
        };
    var response =
        new ServerHttpResponseDecorator(real) {
          @Override
          public Mono<Void> writeWith(Publisher<? extends DataBuffer> written) {
            return bytes(written)
                .flatMap(
                    answer ->
                        Mono.fromCompletionStage(
                                redis.set(key, answer, SetArgs.Builder.px(86_400_000)))
                            .then(write(answer, real)));
          }
        };
    return exchange.mutate().request(request).response(response).build();
  }

  private static Mono<Void> replay(byte[] stored, ServerHttpResponse response) {
    response.setStatusCode(stored.length == 0 ? HttpStatus.CONFLICT : HttpStatus.CREATED);
    response.getHeaders().setContentType(MediaType.APPLICATION_JSON);
    return write(stored, response);
  }

  private static Mono<Void> write(byte[] body, ServerHttpResponse response) {
    return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
  }

  private static Mono<byte[]> bytes(Publisher<? extends DataBuffer> pieces) {
    return DataBufferUtils.join(pieces)
        .map(
            buffer -> {
              var bytes = new byte[buffer.readableByteCount()];
              buffer.read(bytes);
              DataBufferUtils.release(buffer);
              return bytes;
            });
  }
}

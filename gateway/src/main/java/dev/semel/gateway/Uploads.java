package dev.semel.gateway;

import dev.semel.spring.internal.webflux.GuardedRun;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Lets a large body of an unguarded request take its time. Spring's timeout would count from the
 * first byte, and this one counts from the latest.
 */
record Uploads(Duration timeout) implements GatewayFilter {
  /** Reactor Netty gathers the bodies of these in memory, so they need a limit. */
  private static final Set<HttpMethod> GATHERED =
      Set.of(HttpMethod.GET, HttpMethod.HEAD, HttpMethod.DELETE);

  private static final long MOST_GATHERED = 10 << 20;
  private static final long SMALL = 64 << 10;

  static boolean isOne(ServerWebExchange exchange) {
    long length = exchange.getRequest().getHeaders().getContentLength();
    return (length < 0 || length > SMALL) && GuardedRun.of(exchange) == null;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
    var latest = new AtomicLong(System.nanoTime());
    var room =
        new AtomicLong(
            GATHERED.contains(exchange.getRequest().getMethod()) ? MOST_GATHERED : Long.MAX_VALUE);
    var watched =
        new ServerHttpRequestDecorator(exchange.getRequest()) {
          @Override
          public Flux<DataBuffer> getBody() {
            return super.getBody()
                .handle(
                    (buffer, sink) -> {
                      latest.set(System.nanoTime());
                      if (room.addAndGet(-buffer.readableByteCount()) >= 0) {
                        sink.next(buffer);
                      } else {
                        DataBufferUtils.release(buffer);
                        sink.error(new ResponseStatusException(HttpStatus.PAYLOAD_TOO_LARGE));
                      }
                    });
          }
        };
    return chain
        .filter(exchange.mutate().request(watched).build())
        .timeout(
            silence(latest),
            Mono.error(() -> new ResponseStatusException(HttpStatus.GATEWAY_TIMEOUT)));
  }

  private Mono<Long> silence(AtomicLong latest) {
    return Mono.defer(() -> Mono.delay(left(latest)))
        .repeat()
        .filter(tick -> left(latest).isNegative())
        .next();
  }

  private Duration left(AtomicLong latest) {
    return timeout.minusNanos(System.nanoTime() - latest.get());
  }
}

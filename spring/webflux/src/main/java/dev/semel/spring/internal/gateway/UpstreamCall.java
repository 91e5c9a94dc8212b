package dev.semel.spring.internal.gateway;

import static org.springframework.cloud.gateway.filter.factory.RetryGatewayFilterFactory.RETRY_ITERATION_KEY;

import dev.semel.spring.internal.webflux.GuardedRun;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The one call that a guarded request may make. Any number of tries may fail to connect, and the
 * first that connects is the last.
 *
 * <p>The routing filter asks for the request's body once it has a connection, and before it writes
 * anything. So the request counts as sent from that moment, whichever HTTP client is configured.
 */
final class UpstreamCall {
  private static final String ATTRIBUTE = UpstreamCall.class.getName();

  /** More than any {@code Retry} filter allows, with room for it to count on. */
  private static final int RETRIES_USED_UP = Integer.MAX_VALUE / 2;

  private final GuardedRun run;
  private final Map<String, Object> attributes;
  private boolean tried;
  private boolean sent;
  private @Nullable Object currentTry;

  UpstreamCall(GuardedRun run, ServerWebExchange exchange) {
    this.run = run;
    attributes = exchange.getAttributes();
    attributes.put(ATTRIBUTE, this);
  }

  static @Nullable UpstreamCall of(ServerWebExchange exchange) {
    return exchange.getAttribute(ATTRIBUTE);
  }

  /** Lets the routing filter try to send the request, unless it has gone out already. */
  Mono<Void> tryOnce(ServerWebExchange exchange, Function<ServerWebExchange, Mono<Void>> routing) {
    return Mono.defer(
        () -> {
          Object thisTry = begin();
          var gated =
              new ServerHttpRequestDecorator(exchange.getRequest()) {
                @Override
                public Flux<DataBuffer> getBody() {
                  send(thisTry);
                  return super.getBody();
                }
              };
          return routing
              .apply(exchange.mutate().request(gated).build())
              .doOnSuccess(answered -> close())
              .doOnError(failure -> giveUp(thisTry))
              .doOnCancel(() -> giveUp(thisTry))
              .contextWrite(context -> context.put(UpstreamCall.class, this));
        });
  }

  synchronized boolean wasTried() {
    return tried;
  }

  /** Whether the request went out. If not, a try that is still connecting will not send it. */
  synchronized boolean close() {
    currentTry = null;
    return sent;
  }

  private synchronized Object begin() {
    if (sent) {
      run.cutOff();
      throw new IllegalStateException("A guarded request is not sent a second time");
    }
    tried = true;
    currentTry = new Object();
    return currentTry;
  }

  private synchronized void send(Object thisTry) {
    if (sent || !thisTry.equals(currentTry)) {
      throw new IllegalStateException("A guarded request is not sent late, or a second time");
    }
    sent = true;
    // So that the client gets the upstream's own 5xx, which Retry would drop to try again.
    attributes.put(RETRY_ITERATION_KEY, RETRIES_USED_UP);
  }

  /** Marks the doubt at once, since a fallback may yet turn the failure into an answer. */
  private synchronized void giveUp(Object thisTry) {
    if (thisTry.equals(currentTry) && close()) {
      run.cutOff();
    }
  }
}

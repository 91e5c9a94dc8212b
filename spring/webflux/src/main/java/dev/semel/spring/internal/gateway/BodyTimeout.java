package dev.semel.spring.internal.gateway;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.springframework.cloud.gateway.support.RouteMetadataUtils.RESPONSE_TIMEOUT_ATTR;
import static org.springframework.cloud.gateway.support.ServerWebExchangeUtils.CLIENT_RESPONSE_CONN_ATTR;
import static org.springframework.cloud.gateway.support.ServerWebExchangeUtils.GATEWAY_ROUTE_ATTR;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.timeout.ReadTimeoutHandler;
import java.time.Duration;
import org.springframework.cloud.gateway.config.HttpClientProperties;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.web.server.ServerWebExchange;
import reactor.netty.Connection;

/**
 * Applies the response timeout to each pause in a guarded answer's body. The gateway's own ends
 * with the headers, and an upstream that stalls after them would keep its key running.
 */
final class BodyTimeout extends ReadTimeoutHandler {
  private BodyTimeout(long millis) {
    super(millis, MILLISECONDS);
  }

  /** Reactor Netty removes the handler when the body ends. */
  static void start(ServerWebExchange exchange, HttpClientProperties client) {
    Connection connection = exchange.getAttribute(CLIENT_RESPONSE_CONN_ATTR);
    long millis = millis(exchange.getRequiredAttribute(GATEWAY_ROUTE_ATTR), client);
    if (connection != null && millis > 0) {
      connection.addHandlerLast("semelBodyTimeout", new BodyTimeout(millis));
    }
  }

  /** While a slow client holds the reading up, the silence is not the upstream's. */
  @Override
  protected void readTimedOut(ChannelHandlerContext context) throws Exception {
    if (context.channel().config().isAutoRead()) {
      super.readTimedOut(context);
    }
  }

  /** As the routing filter reads it: a route's own number of milliseconds comes first. */
  private static long millis(Route route, HttpClientProperties client) {
    Object own = route.getMetadata().get(RESPONSE_TIMEOUT_ATTR);
    if (own instanceof Number number) {
      return number.longValue();
    }
    if (own != null && own.toString().matches("-?\\d{1,18}")) {
      return Long.parseLong(own.toString());
    }
    Duration general = client.getResponseTimeout();
    return general == null ? 0 : general.toMillis();
  }
}

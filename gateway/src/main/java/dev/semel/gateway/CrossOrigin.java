package dev.semel.gateway;

import static org.springframework.cloud.gateway.support.ServerWebExchangeUtils.CLIENT_RESPONSE_ATTR;
import static org.springframework.http.HttpHeaders.ACCESS_CONTROL_ALLOW_CREDENTIALS;
import static org.springframework.http.HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN;
import static org.springframework.http.HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS;

import dev.semel.internal.http.DuplicateAnswer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.cors.reactive.CorsUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClientResponse;

/**
 * Gives replays and the gateway's own refusals the CORS headers that the upstream grants their
 * origin. The gateway allows no origin by itself, and leaves the upstream's own answers alone.
 */
final class CrossOrigin implements WebFilter, Ordered {
  private final Preflights preflights;

  CrossOrigin(Preflights preflights) {
    this.preflights = preflights;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    HttpHeaders asked = exchange.getRequest().getHeaders();
    if (asked.getOrigin() != null
        && asked.getUpgrade() == null
        && !"same-origin".equalsIgnoreCase(asked.getFirst("Sec-Fetch-Site"))
        && !"navigate".equalsIgnoreCase(asked.getFirst("Sec-Fetch-Mode"))
        && !Proxy.isOnManagementPort(exchange)) {
      exchange.getResponse().beforeCommit(() -> Mono.defer(() -> complete(exchange)));
    }
    return chain.filter(exchange);
  }

  private Mono<Void> complete(ServerWebExchange exchange) {
    HttpHeaders headers = exchange.getResponse().getHeaders();
    HttpClientResponse upstreams = exchange.getAttribute(CLIENT_RESPONSE_ATTR);
    if (CorsUtils.isPreFlightRequest(exchange.getRequest())) {
      if (upstreams != null) {
        preflights.passed(exchange.getRequest(), upstreams.status().code(), headers);
      }
      return Mono.empty();
    }
    String origin = exchange.getRequest().getHeaders().getOrigin();
    if ((upstreams != null && isPassedOn(upstreams, exchange))
        || Objects.equals(origin, headers.getAccessControlAllowOrigin())) {
      return Mono.empty();
    }
    return preflights.grantFor(exchange).doOnNext(grant -> apply(grant, headers)).then();
  }

  /** The gateway's error takes the place of an answer that breaks off after its headers. */
  private static boolean isPassedOn(HttpClientResponse upstreams, ServerWebExchange exchange) {
    HttpStatusCode status = exchange.getResponse().getStatusCode();
    return status != null
        && status.value() == upstreams.status().code()
        && Objects.equals(
            exchange.getResponse().getHeaders().getFirst(HttpHeaders.CONTENT_TYPE),
            upstreams.responseHeaders().get(HttpHeaders.CONTENT_TYPE));
  }

  /** A stored {@code *} holds for all, also from an upstream that answers no preflights. */
  private static void apply(Map<String, List<String>> grant, HttpHeaders headers) {
    String stored = headers.getAccessControlAllowOrigin();
    if (grant.isEmpty() && (stored == null || stored.equals("*"))) {
      return;
    }
    headers.remove(ACCESS_CONTROL_ALLOW_ORIGIN);
    headers.remove(ACCESS_CONTROL_ALLOW_CREDENTIALS);
    headers.putAll(grant);
    if (!grant.isEmpty()) {
      headers.add(
          ACCESS_CONTROL_EXPOSE_HEADERS,
          DuplicateAnswer.REPLAY_HEADER + ", " + HttpHeaders.RETRY_AFTER);
    }
    if (headers.getVary().stream().noneMatch(HttpHeaders.ORIGIN::equalsIgnoreCase)) {
      headers.add(HttpHeaders.VARY, HttpHeaders.ORIGIN);
    }
  }
}

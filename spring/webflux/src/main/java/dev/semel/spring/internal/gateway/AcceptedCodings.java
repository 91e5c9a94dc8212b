package dev.semel.spring.internal.gateway;

import dev.semel.spring.internal.webflux.GuardedRun;
import dev.semel.spring.internal.webflux.GzippedReplay;
import org.springframework.cloud.gateway.filter.headers.HttpHeadersFilter;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;

/**
 * Offers the upstream of a guarded request no coding but gzip. Its answer is stored, and only gzip
 * can be unpacked for a retry that takes other codings than the first request did.
 */
final class AcceptedCodings implements HttpHeadersFilter {
  @Override
  public HttpHeaders filter(HttpHeaders input, ServerWebExchange exchange) {
    if (GuardedRun.of(exchange) == null || input.getFirst(HttpHeaders.ACCEPT_ENCODING) == null) {
      return input;
    }
    var headers = new HttpHeaders();
    input.headerSet().forEach(header -> headers.addAll(header.getKey(), header.getValue()));
    headers.set(HttpHeaders.ACCEPT_ENCODING, GzippedReplay.isAccepted(input) ? "gzip" : "identity");
    return headers;
  }
}

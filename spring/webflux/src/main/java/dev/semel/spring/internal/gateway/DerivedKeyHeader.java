package dev.semel.spring.internal.gateway;

import dev.semel.Attempt;
import java.util.regex.Pattern;
import org.springframework.cloud.gateway.filter.headers.HttpHeadersFilter;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;

/** Gives the upstream the derived key, and takes a client's imitation out of every request. */
final class DerivedKeyHeader implements HttpHeadersFilter, Ordered {
  private final String name;

  /** CGI and its heirs (WSGI, Rack, PHP) read {@code A_B} and {@code A.B} as {@code A-B}. */
  private final Pattern lookAlikes;

  DerivedKeyHeader(String name) {
    this.name = name;
    lookAlikes = Pattern.compile(name.replace("-", "\\P{Alnum}"), Pattern.CASE_INSENSITIVE);
  }

  /** After the hop-by-hop filter, or a client could have it removed through {@code Connection}. */
  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public HttpHeaders filter(HttpHeaders input, ServerWebExchange exchange) {
    var headers = new HttpHeaders();
    input
        .headerSet()
        .forEach(
            header -> {
              String given = header.getKey();
              if (given.length() != name.length() || !lookAlikes.matcher(given).matches()) {
                headers.addAll(given, header.getValue());
              }
            });
    Attempt attempt = exchange.getAttribute(Attempt.class.getName());
    if (attempt != null) {
      headers.set(name, attempt.derivedKey());
    }
    return headers;
  }
}

package dev.semel.spring.internal.webflux;

import dev.semel.spring.internal.operators.BrowserRules;
import dev.semel.spring.internal.operators.Refusal;
import java.net.InetSocketAddress;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.security.web.server.csrf.CsrfToken;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebInputException;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Applies the {@link BrowserRules} in WebFlux. Having no order, it follows Spring Security. */
final class ReactiveBrowserGuard implements WebFilter {
  private final BrowserRules rules;

  ReactiveBrowserGuard(BrowserRules rules) {
    this.rules = rules;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    ServerHttpRequest request = exchange.getRequest();
    InetSocketAddress local = request.getLocalAddress();
    BrowserRules.Request own =
        rules.find(
            request.getMethod().name(),
            request.getPath().pathWithinApplication(),
            local == null ? 0 : local.getPort(),
            request.getHeaders()::getFirst);
    if (own == null) {
      return chain.filter(exchange);
    }
    ServerHttpResponse response = exchange.getResponse();
    HttpHeaders headers = response.getHeaders();
    BrowserRules.HEADERS.forEach(headers::set);
    if (own.isCrossSiteChange()) {
      return send(Refusal.CROSS_SITE, response);
    }
    String page = own.pageLocation(request.getURI().getRawQuery());
    if (page != null) {
      response.setStatusCode(HttpStatus.FOUND);
      headers.set("Location", page);
      return response.setComplete();
    }
    // By name, as Spring Security may be absent.
    Mono<Object> token =
        exchange.getAttribute("org.springframework.security.web.server.csrf.CsrfToken");
    return (token != null && own.wantsCsrfToken() ? token : Mono.empty())
        .doOnNext(
            made -> {
              headers.set(BrowserRules.CSRF_HEADER, ((CsrfToken) made).getHeaderName());
              headers.set(BrowserRules.CSRF_TOKEN, ((CsrfToken) made).getToken());
            })
        .then(Mono.defer(() -> chain.filter(exchange)))
        .onErrorResume(ServerWebInputException.class, e -> send(Refusal.UNREADABLE_BODY, response));
  }

  private static Mono<Void> send(Refusal refusal, ServerHttpResponse response) {
    response.setRawStatusCode(refusal.status());
    response.getHeaders().set("Content-Type", Refusal.TYPE);
    return response.writeWith(Mono.just(response.bufferFactory().wrap(refusal.body())));
  }
}

package dev.semel.spring.internal.webflux;

import dev.semel.internal.oncall.BrowserRules;
import dev.semel.internal.oncall.Response;
import dev.semel.spring.internal.operators.EndpointRequests;
import java.net.InetSocketAddress;
import org.springframework.http.HttpHeaders;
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
  private final EndpointRequests rules;

  ReactiveBrowserGuard(EndpointRequests rules) {
    this.rules = rules;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    ServerHttpRequest request = exchange.getRequest();
    InetSocketAddress local = request.getLocalAddress();
    EndpointRequests.Found own =
        rules.find(
            request.getMethod().name(),
            request.getPath().pathWithinApplication(),
            request.getURI().getRawQuery(),
            local == null ? 0 : local.getPort(),
            request.getHeaders()::getFirst);
    if (own == null) {
      return chain.filter(exchange);
    }
    ServerHttpResponse response = exchange.getResponse();
    HttpHeaders headers = response.getHeaders();
    BrowserRules.HEADERS.forEach(headers::set);
    if (own.early() != null) {
      return send(own.early(), response);
    }
    // By name, as Spring Security may be absent.
    Mono<Object> token =
        exchange.getAttribute("org.springframework.security.web.server.csrf.CsrfToken");
    return (token != null && own.wantsCsrfToken() ? token : Mono.empty())
        .doOnNext(
            made -> {
              headers.set(EndpointRequests.CSRF_HEADER, ((CsrfToken) made).getHeaderName());
              headers.set(EndpointRequests.CSRF_TOKEN, ((CsrfToken) made).getToken());
            })
        .then(Mono.defer(() -> chain.filter(exchange)))
        .onErrorResume(
            ServerWebInputException.class, e -> send(Response.UNREADABLE_BODY, response));
  }

  private static Mono<Void> send(Response answer, ServerHttpResponse response) {
    response.setRawStatusCode(answer.status());
    if (answer.location() != null) {
      response.getHeaders().set("Location", answer.location());
    }
    response.getHeaders().set("Content-Type", answer.type());
    return response.writeWith(Mono.just(response.bufferFactory().wrap(answer.body())));
  }
}

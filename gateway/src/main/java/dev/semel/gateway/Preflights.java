package dev.semel.gateway;

import static org.springframework.http.HttpHeaders.ACCESS_CONTROL_ALLOW_CREDENTIALS;
import static org.springframework.http.HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN;
import static org.springframework.http.HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS;
import static org.springframework.http.HttpHeaders.ACCESS_CONTROL_REQUEST_METHOD;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.netty.handler.codec.http.HttpMethod;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;

/**
 * Finds out what the upstream allows an origin, by sending it the preflight that a browser would.
 */
final class Preflights {
  private static final List<String> GRANTING =
      List.of(
          ACCESS_CONTROL_ALLOW_ORIGIN,
          ACCESS_CONTROL_ALLOW_CREDENTIALS,
          ACCESS_CONTROL_EXPOSE_HEADERS);
  private static final Duration TIMEOUT = Duration.ofSeconds(2);
  private static final int CHARACTERS_KEPT = 1 << 20;

  /** An overloaded gateway refuses many requests, and must not pass them all on as preflights. */
  private final Semaphore openQuestions = new Semaphore(64);

  /** As long as a browser keeps an answer that names no time. */
  private final AsyncCache<String, Map<String, List<String>>> recent =
      cache(Duration.ofSeconds(5)).buildAsync();

  /** For an upstream that is down. Chromium may go this long without a new preflight. */
  private final Cache<String, Map<String, List<String>>> lastKnown =
      cache(Duration.ofHours(2)).build();

  private final HttpClient client;
  private final Upstreams upstreams;
  private final ForwardingHeaders forwarding;
  private final boolean preservesHost;

  Preflights(
      Options options, HttpClient client, Upstreams upstreams, ForwardingHeaders forwarding) {
    this.client = client;
    this.upstreams = upstreams;
    this.forwarding = forwarding;
    preservesHost = options.get(GatewaySettings.PRESERVE_HOST);
  }

  /** The headers that let this request's origin read an answer. There are none if it may not. */
  Mono<Map<String, List<String>>> grantFor(ServerWebExchange exchange) {
    String question = question(exchange.getRequest(), exchange.getRequest().getMethod().name());
    return Mono.fromFuture(
        () -> recent.get(question, (same, executor) -> ask(question, exchange).toFuture()), true);
  }

  /** Notes the upstream's answer to a browser's own preflight. */
  void passed(ServerHttpRequest preflight, int status, HttpHeaders answer) {
    if (status < 500) {
      String method =
          String.valueOf(preflight.getHeaders().getFirst(ACCESS_CONTROL_REQUEST_METHOD));
      lastKnown.put(question(preflight, method), grantIn(status, answer::getOrEmpty));
    }
  }

  private Mono<Map<String, List<String>>> ask(String question, ServerWebExchange exchange) {
    Mono<Map<String, List<String>>> known =
        Mono.fromSupplier(() -> lastKnown.getIfPresent(question)).defaultIfEmpty(Map.of());
    if (!openQuestions.tryAcquire()) {
      return known;
    }
    HttpHeaders headers = preflightHeaders(exchange);
    return Flux.fromIterable(upstreams.inTurn())
        .concatMap(server -> send(server, headers).onErrorComplete(), 0)
        .next()
        .doOnNext(grant -> lastKnown.put(question, grant))
        .timeout(TIMEOUT, Mono.empty())
        .switchIfEmpty(known)
        .doFinally(signal -> openQuestions.release());
  }

  private HttpHeaders preflightHeaders(ServerWebExchange exchange) {
    HttpHeaders given = exchange.getRequest().getHeaders();
    var headers = new HttpHeaders();
    headers.setOrigin(given.getOrigin());
    headers.set(ACCESS_CONTROL_REQUEST_METHOD, exchange.getRequest().getMethod().name());
    headers.setContentLength(0);
    OriginalRequest.copyTarget(given, headers);
    if (preservesHost) {
      headers.addAll(HttpHeaders.HOST, given.getOrEmpty(HttpHeaders.HOST));
    }
    return forwarding.filter(headers, exchange);
  }

  /** Empty if the server has failed. */
  private Flux<Map<String, List<String>>> send(URI server, HttpHeaders headers) {
    return client
        .headers(sent -> headers.forEach(sent::set))
        .request(HttpMethod.OPTIONS)
        .uri(server + "/")
        .response((answer, body) -> body.then(Mono.just(answer)))
        .filter(answer -> answer.status().code() < 500)
        .map(answer -> grantIn(answer.status().code(), answer.responseHeaders()::getAll));
  }

  private static Map<String, List<String>> grantIn(
      int status, Function<String, List<String>> answer) {
    Map<String, List<String>> grant = new HashMap<>();
    GRANTING.forEach(name -> grant.put(name, List.copyOf(answer.apply(name))));
    grant.values().removeIf(List::isEmpty);
    return status / 100 == 2 && grant.containsKey(ACCESS_CONTROL_ALLOW_ORIGIN) ? grant : Map.of();
  }

  private static String question(ServerHttpRequest request, String method) {
    return String.join("\n", request.getHeaders().getOrigin(), method, request.getURI().toString());
  }

  private static Caffeine<String, Map<String, List<String>>> cache(Duration time) {
    return Caffeine.newBuilder()
        .expireAfterWrite(time)
        .maximumWeight(CHARACTERS_KEPT)
        .weigher((question, grant) -> 200 + question.length() + grant.toString().length());
  }
}

package dev.semel.gateway;

import io.netty.handler.codec.http.HttpMethod;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;

/** The service's servers, and which of them are healthy. A single one is never checked. */
final class Upstreams implements DisposableBean {
  private static final Logger log = LoggerFactory.getLogger(Upstreams.class);
  private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(1);
  private static final Duration CHECK_TIMEOUT = Duration.ofSeconds(3);

  private final List<URI> all;
  private final Set<URI> unhealthy = ConcurrentHashMap.newKeySet();
  private final AtomicInteger turn = new AtomicInteger();
  private final Disposable checks;

  Upstreams(Options options, HttpClient client) {
    all = options.get(GatewaySettings.UPSTREAM);
    String path = options.get(GatewaySettings.HEALTH_PATH);
    checks =
        Flux.fromIterable(all.size() > 1 ? all : List.of())
            .flatMap(
                server ->
                    check(client, server, path).then(Mono.delay(BETWEEN_CHECKS)).repeat().then(),
                all.size())
            .subscribe();
  }

  /**
   * The order in which one request tries them. The healthy ones take turns at being first. The
   * others come last, since a check may be out of date.
   */
  List<URI> inTurn() {
    List<URI> healthy = new ArrayList<>(all);
    healthy.removeAll(unhealthy);
    List<URI> rest = new ArrayList<>(all);
    rest.removeAll(healthy);
    int step = turn.getAndIncrement();
    Collections.rotate(healthy, step);
    Collections.rotate(rest, step);
    return Stream.concat(healthy.stream(), rest.stream()).toList();
  }

  /** Puts a server last until it passes a check. */
  void failed(URI server, Object why) {
    if (all.size() > 1 && unhealthy.add(server)) {
      log.warn("The upstream {} is unhealthy: {}", server, why.toString());
    }
  }

  @Override
  public void destroy() {
    checks.dispose();
  }

  private Mono<Void> check(HttpClient client, URI server, String path) {
    return client
        .headers(headers -> headers.set("Connection", "close").set("User-Agent", "semel-health"))
        .request(HttpMethod.GET)
        .uri(server + path)
        .response((answer, body) -> body.then(Mono.just(answer.status().code())))
        .single()
        .timeout(CHECK_TIMEOUT)
        .doOnNext(
            status -> {
              if (status >= 500) {
                failed(server, "its check gave " + status);
              } else if (unhealthy.remove(server)) {
                log.info("The upstream {} is healthy again", server);
              }
            })
        .doOnError(failure -> failed(server, failure))
        .onErrorComplete()
        .then();
  }
}

package dev.semel.webflux;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.GatewayFilterSpec;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.cloud.gateway.route.builder.UriSpec;
import org.springframework.cloud.gateway.support.RouteMetadataUtils;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.web.reactive.DispatcherHandler;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;

/**
 * The starter in a team's own Spring Cloud Gateway. Everything that could send a request twice is
 * turned on, {@code unknown-outcome=rerun} too.
 */
@ExtendWith(LoopWatch.class)
class CloudGatewayTest {
  private static final int CLOSED_PORT = Io.freePort();

  @AutoClose static final Upstream upstream = new Upstream();

  @AutoClose
  static final App gateway =
      new App(
          List.of(Routes.class),
          "spring.cloud.gateway.server.webflux.enabled=true",
          "semel.paths=/**",
          "semel.unknown-outcome=rerun",
          "semel.routes.held.paths=/*/held/*",
          "semel.routes.held.unknown-outcome=hold");

  static class Routes {
    /** The first segment of the path names the filters. Under "down" nobody listens. */
    @Bean
    RouteLocator routes(RouteLocatorBuilder builder, ObjectProvider<DispatcherHandler> dispatcher) {
      RouteLocatorBuilder.Builder routes = builder.routes();
      add(routes, "plain", filters -> filters);
      add(
          routes,
          "retry",
          filters -> filters.retry(retry -> retry.setRetries(3).setMethods(HttpMethod.POST)));
      add(routes, "own-retry", filters -> filters.filter(again()));
      var breakers = new CircuitBreakers(dispatcher);
      add(routes, "fallback", filters -> filters.filter(breakers.closed("/instead/429")));
      add(routes, "fallback-503", filters -> filters.filter(breakers.closed("/instead/503")));
      add(routes, "second-route", filters -> filters.filter(breakers.closed("/plain/201")));
      add(routes, "open", filters -> filters.filter(breakers.open("/instead/503")));
      add(routes, "open-thrown", filters -> filters.filter(breakers.open("/instead/thrown")));
      add(routes, "open-queued", filters -> filters.filter(breakers.open("/instead/202")));
      return routes.route(route -> route.path("/balanced/**").uri("lb://nobody")).build();
    }

    private static void add(
        RouteLocatorBuilder.Builder routes,
        String name,
        Function<GatewayFilterSpec, UriSpec> filters) {
      String up = "http://127.0.0.1:" + upstream.port();
      routes
          .route(
              route ->
                  route
                      .path("/" + name + "/down/*")
                      .filters(filters)
                      .uri("http://127.0.0.1:" + CLOSED_PORT))
          .route(
              route ->
                  route
                      .path("/" + name + "/silent", "/" + name + "/stall")
                      .filters(filters)
                      .metadata(RouteMetadataUtils.RESPONSE_TIMEOUT_ATTR, 700)
                      .uri(up))
          .route(route -> route.path("/" + name + "/**").filters(filters).uri(up));
    }

    private static GatewayFilter again() {
      return (exchange, chain) ->
          Mono.defer(() -> chain.filter(exchange))
              .doOnError(failure -> ServerWebExchangeUtils.reset(exchange))
              .retry(2);
    }

    /** Its 429 would free a key, and its 503 would be stored. */
    @Bean
    RouterFunction<ServerResponse> fallbacks() {
      return RouterFunctions.route()
          .POST(
              "/instead/thrown",
              request -> Mono.error(new ResponseStatusException(HttpStatus.SERVICE_UNAVAILABLE)))
          .POST(
              "/instead/{status}",
              request ->
                  ServerResponse.status(Integer.parseInt(request.pathVariable("status"))).build())
          .build();
    }
  }

  /** Also leaves a connection in the pool, so that no timeout of a test is spent on connecting. */
  @BeforeEach
  void warmUp() {
    assertThat(gateway.post("/plain/201").send().status()).isEqualTo(201);
    upstream.requests.clear();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "/plain/201        | 201, 201 replay",
        "/plain/204        | 204, 204 replay",
        "/plain/held/599   | 599, 599 replay",
        "/retry/held/500   | 500, 500 replay",
        "/plain/silent     | 504 outcome-unknown, 500 outcome-unknown",
        "/plain/stall      | 504 outcome-unknown, 500 outcome-unknown",
        "/plain/drop       | 502 outcome-unknown, 500 outcome-unknown",
        "/plain/cut        | 502 outcome-unknown, 500 outcome-unknown",
        "/plain/cut-stream | 0, 500 outcome-unknown",
        "/retry/silent     | 504 outcome-unknown, 500 outcome-unknown",
        "/retry/drop       | 502 outcome-unknown, 500 outcome-unknown",
        "/retry/cut        | 502 outcome-unknown, 500 outcome-unknown",
        "/own-retry/drop   | 502 outcome-unknown, 500 outcome-unknown",
        "/second-route/drop | 502 outcome-unknown, 500 outcome-unknown",
        "/second-route/down/201 | 201, 201 replay",
        "/fallback/silent  | 429, 500 outcome-unknown",
        "/fallback/drop    | 429, 500 outcome-unknown"
      })
  void requestThatWentOutIsNeverSentAgain(String path, String outcomes) {
    Http request = gateway.post(path);

    assertThat(outcomes(request, request)).isEqualTo(outcomes);
    assertThat(upstream.requests).hasSize(1);
  }

  @Test
  void refusalHasTheReferenceAndNothingOfTheBrokenAnswer() {
    Http request = gateway.post("/plain/cut");

    Answer first = request.send();

    assertThat(first.header("Location")).isEmpty();
    assertThat(first.json().get("reference").asText())
        .isNotEmpty()
        .isEqualTo(request.send().json().get("reference").asText());
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "retry", "own-retry"})
  void requestThatNeverWentOutLeavesItsKeyFree(String filters) {
    Http request = gateway.post("/" + filters + "/down/201").json("{\"amount\":5}");

    Answer refused = request.send();

    assertThat(refused.outcome()).isEqualTo("503 upstream-unreachable");
    assertThat(refused.header("Retry-After")).isEqualTo("1");
    assertThat(outcomes(request.at("/plain/201"))).isEqualTo("201");
  }

  @ParameterizedTest
  @CsvSource({
    "/fallback-503/down/201, 503, 201",
    "/open/201, 503, 201",
    "/open-thrown/201, 503, 201",
    "/open-queued/201, 202, 422"
  })
  void fallbackThatOnlyRefusesLeavesTheKeyFree(String path, int answer, int afterwards) {
    Http request = gateway.post(path);

    assertThat(request.send().status()).isEqualTo(answer);
    assertThat(upstream.requests).isEmpty();
    assertThat(request.at("/plain/201").send().status()).isEqualTo(afterwards);
  }

  @Test
  void answerThatComesBeforeTheBodyIsReadLeavesTheKeyFree() {
    Http upload = gateway.post("/plain/unread").body("text/csv", new byte[8 << 20]);

    assertThat(outcomes(upload, upload, upload, upload)).isEqualTo("401, 401, 401, 401");
    assertThat(upstream.requests).hasSize(4);
  }

  @Test
  void balancerWithNoServerLeavesTheKeyFree() {
    Http request = gateway.post("/balanced/201");

    assertThat(outcomes(request, request.at("/plain/201")))
        .isEqualTo("503 upstream-unreachable, 201");
  }

  @Test
  void unguardedRequestIsRetriedAsTheRouteSays() {
    assertThat(Http.get(gateway.port(), "/own-retry/drop").send().status()).isEqualTo(500);
    assertThat(upstream.requests).hasSize(3);
  }

  @Test
  void derivedKeyIsTheSameForEachRunOfAKeyAndCannotBeForged() {
    Http forged =
        gateway
            .post("/plain/429")
            .header("semel-derived-key", "forged", "twice")
            .header("Semel_Derived.Key", "forged");

    assertThat(outcomes(forged, forged, forged.newKey(), forged.method("PUT")))
        .isEqualTo("429, 429, 429, 429");

    List<HttpHeaders> seen = upstream.requests;
    assertThat(seen).allSatisfy(sent -> assertThat(sent.toString()).doesNotContain("forged"));
    assertThat(seen.get(0).getAll("Semel-Derived-Key"))
        .hasSize(1)
        .isEqualTo(seen.get(1).getAll("Semel-Derived-Key"))
        .isNotEqualTo(seen.get(2).getAll("Semel-Derived-Key"));
    assertThat(seen.get(3).getAll("Semel-Derived-Key")).isEmpty();
  }

  private static String outcomes(Http... requests) {
    return Stream.of(requests)
        .map(request -> request.send().outcome())
        .collect(Collectors.joining(", "));
  }
}

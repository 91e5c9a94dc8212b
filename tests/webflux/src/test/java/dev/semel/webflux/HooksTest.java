package dev.semel.webflux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.RedisServer;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Finding;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import dev.semel.spring.reactive.ReactiveCallerResolver;
import dev.semel.spring.reactive.ReactiveProblemWriter;
import dev.semel.spring.reactive.ReactiveReconciler;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.reactive.CorsWebFilter;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** The reactive hooks and the operators' calls, on Redis, under a base path and a CORS filter. */
@ExtendWith(LoopWatch.class)
class HooksTest {
  private static RedisServer redis;
  private static App app;

  @Import(Orders.class)
  static class Hooks {
    @Bean
    ReactiveCallerResolver callers() {
      return exchange ->
          Mono.justOrEmpty(exchange.getRequest().getHeaders().getFirst("X-User"))
              .delayElement(Duration.ofMillis(1))
              .map(Caller::named);
    }

    @Bean
    ReactiveProblemWriter problems() {
      return (problem, exchange) -> {
        exchange.getResponse().getHeaders().set("X-Problem", problem.code());
        return ReactiveProblemWriter.json().write(problem, exchange);
      };
    }

    /** The retry says what to find. It reads the body, and what a filter has put in the context. */
    @Bean
    ReactiveReconciler reconciler() {
      return (attempt, exchange) ->
          switch (requireNonNullElse(
              exchange.getRequest().getHeaders().getFirst("X-Finding"), "")) {
            case "done" ->
                exchange
                    .getFormData()
                    .delayElement(Duration.ofMillis(1))
                    .zipWith(
                        Mono.deferContextual(context -> Mono.just(context.<String>get("tenant"))))
                    .map(
                        both ->
                            Finding.done(
                                Reply.of(201)
                                    .withBody(
                                        "text/plain",
                                        (both.getT1() + both.getT2()).getBytes(UTF_8))));
            case "not done" -> Mono.just(Finding.notDone());
            case "fails" -> Mono.error(new IOException("The provider is down"));
            default -> Mono.empty();
          };
    }

    @Bean
    @Order(1)
    WebFilter tenant() {
      return (exchange, chain) ->
          chain.filter(exchange).contextWrite(Context.of("tenant", "north"));
    }

    @Bean
    @Order(20)
    CorsWebFilter corsBehind() {
      var rules = new CorsConfiguration().applyPermitDefaultValues();
      rules.setAllowedOrigins(List.of("https://filter.example"));
      return new CorsWebFilter(exchange -> rules);
    }
  }

  @BeforeAll
  static void start() {
    redis = RedisServer.start();
    app =
        new App(
            List.of(Hooks.class),
            "semel.store=" + redis.url(),
            "semel.store-timeout=20s",
            "semel.paths=/**",
            "semel.filter-order=10",
            "semel.routes.fields.paths=/api/fields/*",
            "semel.routes.fields.key-fields=/id",
            "semel.routes.fields.scope=global",
            "spring.webflux.base-path=/shop",
            "management.server.port=0",
            "management.server.address=127.0.0.1",
            "management.endpoints.web.exposure.include=loggers");
  }

  @AfterAll
  static void stop() {
    app.close();
    redis.close();
  }

  @Test
  void resolverNamesTheCallerOrFailsTheRequest() {
    Http request = post("/json");

    assertThat(
            app.story(
                request,
                request.header("X-Api-Key", "new"),
                request.header("X-User", "bob"),
                request.header("X-User")))
        .isEqualTo("201, 201 replay, 201, 500; ran 2");
  }

  @Test
  void writerShapesRefusals() {
    Answer refusal = post("/json").key("a b").send();

    assertThat(refusal.outcome() + " " + refusal.header("X-Problem"))
        .isEqualTo("400 key-invalid key-invalid");
  }

  @Test
  void reconcilerSettlesLostRun() {
    Http request = post("/throws/plain/open").form("a=1");

    assertThat(
            app.story(
                request,
                request,
                request.header("X-Finding", "fails"),
                request.header("X-Finding", "not done"),
                request.header("X-Finding", "done")))
        .isEqualTo("500, 500 outcome-unknown, 500 outcome-unknown, 500, 201 replay; ran 2");
    assertThat(request.send().text()).isEqualTo("{a=[1]}north");
  }

  @Test
  void operatorFindsRecordsByCallerAndKey() {
    Records records = app.bean(Records.class);
    Http request = post("/throws/plain/open").key("lost");
    request.send();
    post("/fields/a").header("X-User").json("{\"id\":7}").send();

    assertThat(records.resolve(records.reference(Caller.named("ann"), "lost"), Reply.of(202)))
        .isTrue();
    assertThat(app.story(request)).isEqualTo("202 replay; ran 0");
    assertThat(
            records.find(
                records.reference(Caller.global(), "POST", "/shop/api/fields/a", List.of("7"))))
        .isPresent();
  }

  @Test
  void corsFilterBehindTheGuardHoldsForReplays() {
    Http request = post("/json");
    request.send();

    Answer allowed = request.header("Origin", "https://filter.example").send();

    assertThat(allowed.outcome() + " " + allowed.header("Access-Control-Allow-Origin"))
        .isEqualTo("201 replay https://filter.example");
    assertThat(app.story(request.header("Origin", "https://evil.example"))).isEqualTo("403; ran 0");
  }

  @Test
  void actuatorPortIsNotGuarded() {
    int port =
        app.context.getEnvironment().getRequiredProperty("local.management.port", Integer.class);
    Http request = post("").to(port).at("/actuator/loggers/nobody").json("{}");

    assertThat(app.story(request, request)).isEqualTo("204, 204; ran 0");
  }

  private static Http post(String path) {
    return app.post("/shop/api" + path).header("X-User", "ann");
  }
}

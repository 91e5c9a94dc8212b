package dev.semel.webflux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Attempt;
import dev.semel.spring.Idempotent;
import dev.semel.spring.RunOnce;
import dev.semel.spring.SemelAutoConfiguration;
import dev.semel.spring.internal.webflux.WebFluxAutoConfiguration;
import dev.semel.webflux.kotlin.SelfCalling;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.config.EnableWebFlux;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What stops start-up, and what works with no server. */
class StartUpTest {
  private final ReactiveWebApplicationContextRunner runner =
      new ReactiveWebApplicationContextRunner()
          .withUserConfiguration(Web.class)
          .withConfiguration(
              AutoConfigurations.of(SemelAutoConfiguration.class, WebFluxAutoConfiguration.class))
          .withPropertyValues("semel.store=memory");

  @EnableWebFlux
  static class Web {}

  @RestController
  static class Payments {
    int runs;

    @Idempotent
    @PostMapping("/pay")
    String pay(Attempt attempt) {
      return "run " + ++runs;
    }
  }

  @RestController
  static class Transactional {
    @Idempotent(transactional = true)
    @PostMapping("/pay")
    void pay() {}
  }

  static class Service {
    @Idempotent
    void pay() {}
  }

  @Test
  void transactionalIsRefused() {
    assertRefused(
        runner.withPropertyValues("semel.paths=/**", "semel.transactional=true"),
        "needs a JDBC transaction");
    assertRefused(
        runner.withPropertyValues("semel.routes.a.paths=/a", "semel.routes.a.transactional=true"),
        "cannot be used on WebFlux");
    assertRefused(runner.withUserConfiguration(Transactional.class), "needs a JDBC transaction");
  }

  @Test
  void annotationThatGuardsNothingIsRefused() {
    assertRefused(runner.withUserConfiguration(Service.class), "has no effect");
  }

  @Test
  void kotlinBeanThatCallsItsOwnOperationIsRefused() {
    for (Class<?> bean :
        List.of(
            SelfCalling.FromLambda.class,
            SelfCalling.FromSuspendFunction.class,
            SelfCalling.FromSuspendLambda.class,
            SelfCalling.WithDefaultArgument.class)) {
      assertRefused(runner.withBean(bean), "go round the bean's proxy");
    }
    runner
        .withBean(SelfCalling.ThroughProxy.class)
        .run(context -> assertThat(context).hasNotFailed());
  }

  @Test
  void hookOfTheWrongKindIsRefused() {
    assertRefused(
        runner.withPropertyValues("semel.paths=/**", "semel.reconciler=java.lang.Object"),
        "ReactiveReconciler");
  }

  @Test
  void mockRequestsAreGuardedUnlessSemelIsOff() {
    for (boolean enabled : List.of(true, false)) {
      runner
          .withUserConfiguration(Payments.class)
          .withPropertyValues("semel.enabled=" + enabled)
          .run(
              context -> {
                WebTestClient client = WebTestClient.bindToApplicationContext(context).build();
                for (String expected : List.of("run 1", enabled ? "run 1" : "run 2")) {
                  byte[] body =
                      client
                          .post()
                          .uri("/pay")
                          .header("Idempotency-Key", "a")
                          .exchange()
                          .expectBody()
                          .returnResult()
                          .getResponseBody();
                  assertThat(body).asString(UTF_8).isEqualTo(expected);
                }
              });
    }
  }

  static class Operations {
    int runs;

    @RunOnce(name = "count", key = "#id")
    public Mono<String> count(String id, Attempt attempt) {
      return Mono.just(attempt.key() + ++runs);
    }
  }

  static class Many {
    @RunOnce(name = "many", key = "'a'")
    public Flux<String> many() {
      return Flux.empty();
    }
  }

  @Test
  void monoSimplyRunsWhenSemelIsOff() {
    runner
        .withUserConfiguration(Operations.class)
        .withPropertyValues("semel.enabled=false")
        .run(
            context ->
                assertThat(
                        context
                            .getBean(Operations.class)
                            .count("a", null)
                            .repeat(1)
                            .collectList()
                            .block())
                    .containsExactly("a1", "a2"));
  }

  @Test
  void operationThatCannotBeKeptIsRefused() {
    assertRefused(runner.withUserConfiguration(Many.class), "cannot return a Flux");
    assertRefused(
        runner
            .withUserConfiguration(Operations.class)
            .withPropertyValues("semel.transactional=true"),
        "JDBC");
  }

  private static void assertRefused(ReactiveWebApplicationContextRunner runner, String message) {
    runner.run(context -> assertThat(context.getStartupFailure()).hasStackTraceContaining(message));
  }
}

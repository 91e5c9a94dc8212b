package dev.semel.webflux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.Attempt;
import dev.semel.ResumeContext;
import dev.semel.webflux.kotlin.Coroutines;
import dev.semel.webflux.kotlin.SuspendedBilling;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.security.config.annotation.method.configuration.EnableReactiveMethodSecurity;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.WebExceptionHandler;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** The application that most tests share. It guards {@code /api/**}, and never {@code /bare/**}. */
@EnableReactiveMethodSecurity
@Import({
  Orders.class,
  Orders.Advice.class,
  Accounts.class,
  Accounts.Vault.class,
  Transfers.class,
  Billing.class,
  Billing.Audit.class
})
class Shop {
  static final int MAX_RESPONSE = 256 << 10;

  private static App shared;

  static synchronized App shared() {
    if (shared == null) {
      shared =
          new App(
              List.of(Shop.class),
              "semel.paths=/api/**",
              "semel.max-request=2MB",
              "semel.sweep-interval=50ms",
              "semel.max-upload=3MB",
              "semel.max-response=256KB",
              "semel.encryption-keys=" + Base64.getEncoder().encodeToString(new byte[32]),
              "semel.routes.brief.paths=/api/brief/**",
              "semel.routes.brief.max-run=1s",
              "semel.routes.brief.lease=1s",
              "semel.routes.patient.paths=/api/patient/*",
              "semel.routes.patient.wait=60s",
              "semel.routes.fields.paths=/api/fields/*",
              "semel.routes.fields.key-fields=/id",
              "semel.routes.fields.scope=global",
              "server.compression.enabled=true",
              "server.compression.min-response-size=512",
              "spring.reactor.context-propagation=auto",
              "management.endpoints.web.exposure.include=*",
              "management.endpoint.health.show-details=always",
              "management.endpoint.semel.access=unrestricted");
    }
    return shared;
  }

  @Bean
  Accounts.Rights rights() {
    return new Accounts.Rights();
  }

  @Bean
  Coroutines coroutines(App.Runs runs) {
    return new Coroutines(runs::next, runs::gate);
  }

  @Bean
  SuspendedBilling suspendedBilling(App.Runs runs) {
    return new SuspendedBilling(runs::next, runs::gate);
  }

  @Bean
  ResumeContext tenant() {
    return Billing.tenantContext();
  }

  @Bean
  RouterFunction<ServerResponse> functions(App.Runs runs) {
    return RouterFunctions.route()
        .POST(
            "/{side}/function",
            request ->
                request
                    .bodyToMono(String.class)
                    .flatMap(
                        body ->
                            ServerResponse.status(201)
                                .header("X-Run", runs.next())
                                .bodyValue(body)))
        .POST(
            "/{side}/function/form",
            request ->
                request
                    .formData()
                    .flatMap(form -> ServerResponse.ok().bodyValue(runs.next() + form)))
        .POST("/{side}/function/fails", request -> Mono.error(new Orders.OutOfStock(runs.next())))
        .POST(
            "/api/function/key",
            request ->
                ServerResponse.ok()
                    .bodyValue(
                        ((Attempt) request.attribute(Attempt.class.getName()).orElseThrow()).key()))
        .build();
  }

  /** How an application with functional routes answers its own exceptions. */
  @Bean
  @Order(-2)
  WebExceptionHandler stockErrors() {
    return (exchange, failure) -> {
      if (!(failure instanceof Orders.OutOfStock)) {
        return Mono.error(failure);
      }
      ServerHttpResponse response = exchange.getResponse();
      response.setStatusCode(HttpStatus.CONFLICT);
      response.getHeaders().setContentType(MediaType.TEXT_PLAIN);
      return response.writeWith(
          Mono.just(
              response
                  .bufferFactory()
                  .wrap(("sold out in " + failure.getMessage()).getBytes(UTF_8))));
    };
  }

  /** Does what filters in front do: it sets headers, and on request reads the body or catches. */
  @Bean
  @Order(0)
  WebFilter front() {
    var requests = new AtomicInteger();
    return (exchange, chain) -> {
      HttpHeaders headers = exchange.getResponse().getHeaders();
      headers.add("X-Request-Id", "request " + requests.incrementAndGet());
      headers.add("Link", "</front>");
      headers.add("X-Front", "front");
      Mono<Void> rest = Mono.defer(() -> chain.filter(exchange));
      return switch (requireNonNullElse(
          exchange.getRequest().getHeaders().getFirst("X-Front"), "")) {
        case "form" -> exchange.getFormData().then(rest);
        case "parts" -> exchange.getMultipartData().then(rest);
        case "drain" ->
            exchange.getRequest().getBody().doOnNext(DataBufferUtils::release).then(rest);
        case "catch" ->
            rest.onErrorResume(
                failure -> Mono.fromRunnable(() -> exchange.getResponse().setRawStatusCode(418)));
        case "timeout" ->
            rest.timeout(
                Duration.ofMillis(100),
                Mono.error(new ResponseStatusException(HttpStatus.GATEWAY_TIMEOUT)));
        default -> rest;
      };
    };
  }
}

package dev.semel.spring.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.RedisServer;
import dev.semel.servlet.Caller;
import dev.semel.servlet.CallerResolver;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.security.Principal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/**
 * An MVC node and a WebFlux node on one Redis. The WebFlux node runs on Tomcat, with no event loop.
 */
class BothStacksTest {
  private static RedisServer redis;
  private static App mvc;
  private static App flux;

  @RestController
  @CrossOrigin({"https://a.example", "https://b.example"})
  static class Api {
    private final App.Runs runs;

    Api(App.Runs runs) {
      this.runs = runs;
    }

    @PostMapping({"/orders", "/orders/{name}", "/fields/{name}"})
    ResponseEntity<Map<String, String>> order() {
      return ResponseEntity.created(URI.create("/orders/1"))
          .header("Link", "</a>", "</b>")
          .body(Map.of("São", runs.next()));
    }

    @PostMapping("/nothing")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void nothing() {
      runs.next();
    }

    @PostMapping("/declined")
    void declined() {
      throw new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED, "no funds in " + runs.next());
    }

    @PostMapping("/fails")
    void fails() {
      throw new IllegalStateException(runs.next());
    }
  }

  @RestController
  static class OnServlets {
    @Bean
    @Order(0)
    Filter signIn() {
      return (request, response, chain) ->
          chain.doFilter(
              new HttpServletRequestWrapper((HttpServletRequest) request) {
                @Override
                public Principal getUserPrincipal() {
                  String user = getHeader("X-Signed-In");
                  return user == null ? null : () -> user;
                }
              },
              response);
    }

    @PostMapping("/redirect")
    void redirect(HttpServletResponse response) throws IOException {
      response.setLocale(Locale.CANADA_FRENCH);
      response.sendRedirect("https://bank.example/next");
    }
  }

  static class OnWebFlux {
    @Bean
    @Order(0)
    WebFilter signIn() {
      return (exchange, chain) -> {
        String user = exchange.getRequest().getHeaders().getFirst("X-Signed-In");
        return chain.filter(
            user == null ? exchange : exchange.mutate().principal(Mono.just(() -> user)).build());
      };
    }
  }

  @BeforeAll
  static void start() {
    redis = RedisServer.start();
    mvc = node(OnServlets.class, "server.servlet.context-path=/shop", "servlet");
    flux = node(OnWebFlux.class, "spring.webflux.base-path=/shop", "reactive");
  }

  @AfterAll
  static void stop() {
    mvc.close();
    flux.close();
    redis.close();
  }

  static Stream<Named<UnaryOperator<Http>>> requests() {
    return Stream.of(
        named("JSON", it -> it),
        named(
            "an encoded path and a query", it -> it.at("/shop/orders/S%C3%A3o;v=1?b=%C3%A3&a=1+2")),
        named("a form", it -> it.form("name=Jo%C3%A3o&item=a&item=b")),
        named("an empty form", it -> it.form("")),
        named("bytes on disk", it -> it.body("application/octet-stream", new byte[100_000])),
        named(
            "an upload",
            it ->
                it.body(
                    "multipart/form-data; boundary=x",
                    upload("form-data; name=\"ação\"; filename=\"São.pdf\""))),
        named(
            "mixed parts",
            it ->
                it.body("multipart/mixed; boundary=x", upload("attachment; filename=\"São.pdf\""))),
        named("a principal", it -> it.header("X-Signed-In", "ann")),
        named(
            "a token and a tenant",
            it -> it.header("Authorization", "Bearer t").header("X-Tenant", "north")),
        named("a session", it -> it.header("Cookie", "JSESSIONID=ABC")),
        named("If-Match", it -> it.header("If-Match", "\"1\", \"2\"")),
        named("a key in a field", it -> keyless(it).at("/shop/fields/S%C3%A3o")),
        named("a hash with a principal", it -> keyless(it).header("X-Signed-In", "ann")),
        named(
            "a hash with a token and cookies",
            it -> keyless(it).header("X-Api-Key", "k").header("Cookie", "a=1; b=2")),
        named("no response body", it -> it.at("/shop/nothing")));
  }

  @ParameterizedTest
  @MethodSource("requests")
  void eachReplaysWhatTheOtherStored(UnaryOperator<Http> change) {
    for (List<App> nodes : List.of(List.of(mvc, flux), List.of(flux, mvc))) {
      Http request =
          change.apply(nodes.get(0).post("/shop/orders")).header("Origin", "https://a.example");
      int before = runs();

      Answer first = request.send();
      Answer again = request.to(nodes.get(1).port()).header("Origin", "https://b.example").send();

      assertThat(first.status()).isIn(201, 204);
      assertThat(again.outcome()).isEqualTo(first.status() + " replay");
      assertThat(again.body()).isEqualTo(first.body());
      for (String header : List.of("Content-Type", "Location", "Link", "Vary")) {
        assertThat(again.header(header)).as(header).isEqualTo(first.header(header));
      }
      assertThat(again.header("Access-Control-Allow-Origin")).isEqualTo("https://b.example");
      assertThat(runs()).isEqualTo(before + 1);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void errorsAndRefusalsCarryOver(boolean mvcFirst) {
    App one = mvcFirst ? mvc : flux;
    int other = (mvcFirst ? flux : mvc).port();
    Http declined = one.post("/shop/declined");
    Http fails = one.post("/shop/fails");
    Http stranger = keyless(one.post("/shop/orders"));
    int before = runs();

    assertThat(
            App.outcomes(
                declined,
                declined.to(other),
                declined.to(other).json("{}"),
                fails,
                fails.to(other),
                stranger,
                stranger.to(other)))
        .containsExactly(
            "402",
            "402 replay",
            "422 key-reused",
            "500",
            "500 outcome-unknown",
            "201",
            "422 duplicate");
    assertThat(declined.to(other).send().json().path("message").asText())
        .startsWith("no funds in run");
    assertThat(runs()).isEqualTo(before + 3);
  }

  @Test
  void webFluxReplaysServletsRedirect() {
    Http request = mvc.post("/shop/redirect");
    request.send();

    Answer again = request.to(flux.port()).send();

    assertThat(List.of(again.outcome(), again.header("Location"), again.header("Content-Language")))
        .containsExactly("302 replay", "https://bank.example/next", "fr-CA");
  }

  static class ServletHook {
    @Bean
    CallerResolver callers() {
      return request -> Caller.anonymous();
    }
  }

  @Test
  void servletHookStopsWebFlux() {
    assertThatThrownBy(
            () -> node(ServletHook.class, "spring.webflux.base-path=/shop", "reactive").close())
        .hasStackTraceContaining("Make it a dev.semel.spring.reactive.ReactiveCallerResolver");
  }

  private static App node(Class<?> stack, String basePath, String type) {
    return new App(
        List.of(Api.class, stack),
        basePath,
        "spring.main.web-application-type=" + type,
        "server.error.include-message=always",
        "spring.web.error.include-message=always",
        "semel.store=" + redis.url(),
        "semel.store-timeout=20s",
        "semel.paths=/**",
        "semel.hash-window=5m",
        "semel.duplicate=replay",
        "semel.tenant-headers=X-Tenant",
        "semel.routes.fields.paths=/fields/*",
        "semel.routes.fields.key-fields=/id",
        "semel.routes.fields.scope=caller");
  }

  private static Named<UnaryOperator<Http>> named(String name, UnaryOperator<Http> change) {
    return Named.of(name, change);
  }

  private static Http keyless(Http request) {
    return request.header("Idempotency-Key").json("{\"id\":\"" + UUID.randomUUID() + "\"}");
  }

  private static byte[] upload(String disposition) {
    return ("--x\r\nContent-Disposition: "
            + disposition
            + "\r\nContent-Type: application/pdf\r\n\r\nabc\r\n--x--\r\n")
        .getBytes(UTF_8);
  }

  private static int runs() {
    return mvc.runs() + flux.runs();
  }
}

package dev.semel.webflux;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.userdetails.ReactiveUserDetailsService;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.csrf.CookieServerCsrfTokenRepository;
import org.springframework.security.web.server.csrf.ServerCsrfTokenRequestAttributeHandler;
import org.springframework.security.web.server.firewall.StrictServerWebExchangeFirewall;
import org.springframework.security.web.server.util.matcher.ServerWebExchangeMatchers;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A running WebFlux application, behind Spring Security. Anybody may sign in with "secret". */
final class App implements AutoCloseable {
  @EnableAutoConfiguration
  static class Base {
    @Bean
    Runs runs() {
      return new Runs();
    }

    @Bean
    SecurityWebFilterChain security(ServerHttpSecurity http) {
      return http.authorizeExchange(rules -> rules.anyExchange().permitAll())
          .httpBasic(basic -> {})
          .anonymous(anonymous -> {})
          .csrf(
              csrf ->
                  csrf.csrfTokenRepository(new CookieServerCsrfTokenRepository())
                      .csrfTokenRequestHandler(new ServerCsrfTokenRequestAttributeHandler())
                      .requireCsrfProtectionMatcher(
                          ServerWebExchangeMatchers.pathMatchers("/*/csrf")))
          .build();
    }

    /** Lets through what an application without Spring Security would get. */
    @Bean
    StrictServerWebExchangeFirewall firewall() {
      var firewall = new StrictServerWebExchangeFirewall();
      firewall.setAllowUrlEncodedSlash(true);
      firewall.setAllowSemicolon(true);
      return firewall;
    }

    /** With the global event loops, closing one application would stop them all. */
    @Bean
    ReactorResourceFactory ownLoops() {
      var resources = new ReactorResourceFactory();
      resources.setUseGlobalResources(false);
      resources.setShutdownQuietPeriod(Duration.ZERO);
      return resources;
    }

    @Bean
    ReactiveUserDetailsService users() {
      return name ->
          Mono.just(User.withUsername(name).password("{noop}secret").roles("USER").build());
    }

    @Bean
    @Order(-200)
    WebFilter hangUpCounter(Runs runs) {
      // Only the clients that hang up send no User-Agent.
      return (exchange, chain) ->
          exchange.getRequest().getHeaders().getFirst("User-Agent") != null
              ? chain.filter(exchange)
              : chain.filter(exchange).doFinally(end -> runs.hangUps.incrementAndGet());
    }
  }

  /** Counts the runs of handlers, and holds them at gates. */
  static final class Runs {
    final AtomicInteger count = new AtomicInteger();
    final AtomicInteger hangUps = new AtomicInteger();
    private final Map<String, CompletableFuture<Void>> gates = new ConcurrentHashMap<>();

    String next() {
      return "run " + count.incrementAndGet();
    }

    /** The gate named "open" always is. */
    Mono<Void> gate(String name) {
      return name.equals("open")
          ? Mono.empty()
          : Mono.fromFuture(gateOf(name), true).publishOn(Schedulers.parallel());
    }

    void open(String name) {
      gateOf(name).complete(null);
    }

    private CompletableFuture<Void> gateOf(String name) {
      return gates.computeIfAbsent(name, unused -> new CompletableFuture<>());
    }
  }

  final ConfigurableApplicationContext context;

  App(List<Class<?>> beans, String... properties) {
    context =
        new SpringApplicationBuilder(Base.class)
            .sources(beans.toArray(Class<?>[]::new))
            .registerShutdownHook(false)
            .run(Stream.of(properties).map(property -> "--" + property).toArray(String[]::new));
    LoopWatch.listenForLeaks();
  }

  int port() {
    return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  Http post(String path) {
    return Http.post(port(), path).newKey();
  }

  <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  int runs() {
    return bean(Runs.class).count.get();
  }

  void open(String gate) {
    bean(Runs.class).open(gate);
  }

  /** Sends the requests one by one. Gives their outcomes, and then the number of runs. */
  String story(Http... requests) {
    int before = runs();
    String outcomes =
        Stream.of(requests)
            .map(request -> request.send().outcome())
            .collect(Collectors.joining(", "));
    return outcomes + "; ran " + (runs() - before);
  }

  /** Sends the usual JSON under this key, and hangs up once the handler has begun. */
  void hangUpOn(String path, String key) {
    int before = runs();
    String body = "{\"amount\":1200,\"currency\":\"USD\"}";
    hangUp(head(path, key, "application/json", body.length()) + body, () -> runs() > before);
  }

  /** Sends text, hangs up when the condition holds, and returns when the server has noticed. */
  void hangUp(String text, Callable<Boolean> condition) {
    AtomicInteger hangUps = bean(Runs.class).hangUps;
    int before = hangUps.get();
    try (var socket = new Socket(Io.loopback(), port())) {
      socket.getOutputStream().write(text.getBytes(UTF_8));
      Wait.until(condition);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Wait.until(() -> hangUps.get() > before);
  }

  static String head(String path, String key, String type, int length) {
    return "POST %s HTTP/1.1\r\nHost: localhost\r\nIdempotency-Key: %s\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n"
        .formatted(path, key, type, length);
  }

  static Http as(String user, Http request) {
    return request.header(
        "Authorization",
        "Basic " + Base64.getEncoder().encodeToString((user + ":secret").getBytes(UTF_8)));
  }

  @Override
  public void close() {
    context.close();
  }
}

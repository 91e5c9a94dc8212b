package dev.semel.spring.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.memory.MemoryStore;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.Tier;
import dev.semel.store.Store;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.SingletonTargetSource;
import org.springframework.context.annotation.Bean;

/**
 * No replay for a stranger, and no second run for the same person. Each row holds on both stacks.
 */
@Tag(Tier.QUICK)
class SendersTest {
  private static final String REPLAYED = "201, 201 replay; ran 1";
  private static final String REFUSED = "201, 422 duplicate; ran 1";
  private static final String BOTH_RUN = "201, 201; ran 2";

  enum Key {
    UNIQUE,
    COUNTED,
    NONE
  }

  private static UnaryOperator<Http> sending(String header, String value) {
    return it -> it.header(header, value);
  }

  /** Nothing checks this token. */
  private static UnaryOperator<Http> bearing(String user) {
    return it -> Stack.as(user, "north", "pay", it);
  }

  private static UnaryOperator<Http> signedIn(String user, String issuer) {
    return it -> Stack.as(user, issuer, "pay", it.at("/signed" + it.path()));
  }

  private static UnaryOperator<Http> annWith(String header, String value) {
    return it -> signedIn("ann", "north").apply(it).header(header, value);
  }

  private static Arguments row(
      String name, Key key, UnaryOperator<Http> first, UnaryOperator<Http> second, String story) {
    return Arguments.of(name, key, first, second, story);
  }

  static Stream<Arguments> rows() {
    UnaryOperator<Http> ann = signedIn("ann", "north");
    UnaryOperator<Http> guest = signedIn("guest-1", "north");
    UnaryOperator<Http> otherGuest = signedIn("guest-2", "north");
    UnaryOperator<Http> click = annWith("Sec-Fetch-Mode", "navigate");
    return Stream.of(
        row("refreshed token", Key.UNIQUE, ann, ann, REPLAYED),
        row(
            "refreshed token, no principal",
            Key.UNIQUE,
            sending("Authorization", "Bearer a"),
            sending("Authorization", "Bearer b"),
            REFUSED),
        row("refreshed JWT, no principal", Key.COUNTED, bearing("ann"), bearing("ann"), REFUSED),
        row(
            "expired token",
            Key.UNIQUE,
            annWith("Authorization", "Bearer old"),
            ann,
            "401, 201; ran 1"),
        row(
            "two tokens",
            Key.COUNTED,
            sending("Authorization", "Bearer a"),
            sending("Authorization", "Bearer b"),
            BOTH_RUN),
        row("two users", Key.UNIQUE, ann, signedIn("bob", "north"), BOTH_RUN),
        row("two issuers", Key.COUNTED, ann, signedIn("ann", "south"), REFUSED),
        row("principals that print alike", Key.COUNTED, guest, otherGuest, REFUSED),
        row("principals that print alike", Key.NONE, guest, otherGuest, BOTH_RUN),
        row(
            "two sessions",
            Key.COUNTED,
            sending("Cookie", "sid=a"),
            sending("Cookie", "sid=b"),
            REFUSED),
        row("a token, and then none", Key.COUNTED, sending("X-Auth-Token", "a"), it -> it, REFUSED),
        row(
            "analytics",
            Key.UNIQUE,
            sending("Cookie", "sid=a; _ga=1"),
            sending("Cookie", "sid=a; _ga=2"),
            REPLAYED),
        row(
            "request ids",
            Key.UNIQUE,
            sending("X-Request-Id", "1"),
            sending("X-Request-Id", "2"),
            REPLAYED),
        row(
            "two tenants",
            Key.COUNTED,
            annWith("X-Tenant-Id", "a"),
            annWith("X-Tenant-Id", "b"),
            REFUSED),
        row(
            "two tenants",
            Key.NONE,
            annWith("X-Tenant-Id", "a"),
            annWith("X-Tenant-Id", "b"),
            BOTH_RUN),
        row("on behalf of another", Key.NONE, ann, annWith("X-On-Behalf-Of", "bob"), BOTH_RUN),
        row("a script's repeat", Key.NONE, ann, ann, REFUSED),
        row("a double click", Key.NONE, click, click, REPLAYED));
  }

  @ParameterizedTest(name = "{0}, key {1}")
  @MethodSource("rows")
  void secondRequest(
      String name, Key key, UnaryOperator<Http> first, UnaryOperator<Http> second, String story) {
    for (Stack stack : Stack.values()) {
      Http request = stack.app().post("/plain/returns-201").json("{\"row\":\"" + name + "\"}");
      request =
          switch (key) {
            case UNIQUE -> request;
            case COUNTED -> request.key("order-" + name.hashCode());
            case NONE -> request.header("Idempotency-Key");
          };

      assertThat(stack.story(first.apply(request), second.apply(request)))
          .as("%s on %s", name, stack)
          .isEqualTo(story);
    }
  }

  @ParameterizedTest
  @EnumSource
  void subdomainIsTenantAndAddressIsNot(Stack stack) throws IOException {
    int before = stack.app().runs();

    assertThat(post(stack, "a.shop.example", "payroll-01")).startsWith("HTTP/1.1 201");
    assertThat(post(stack, "b.shop.example", "payroll-01")).startsWith("HTTP/1.1 422");
    assertThat(post(stack, "127.0.0.1", "payroll-02")).startsWith("HTTP/1.1 201");
    assertThat(post(stack, "[::1]:8080", "payroll-02")).contains("Idempotent-Replayed");
    assertThat(stack.app().runs() - before).isEqualTo(2);
  }

  /** Java's client does not let its user choose the Host header. */
  private static String post(Stack stack, String host, String key) throws IOException {
    try (var socket = new Socket(Io.loopback(), stack.app().port())) {
      socket
          .getOutputStream()
          .write(
              "POST /plain/returns-201 HTTP/1.1\r\nHost: %s\r\nIdempotency-Key: %s\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
                  .formatted(host, key)
                  .getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  static class SharedStore {
    /** Behind a proxy, as Semel takes the memory store itself for one application's own. */
    static final Store STORE =
        ProxyFactory.getProxy(Store.class, new SingletonTargetSource(MemoryStore.create()));

    @Bean(destroyMethod = "")
    Store store() {
      return STORE;
    }
  }

  @Test
  void secondApplicationOnOneStoreNeedsNamespace() {
    start("spring.application.name=billing");

    assertThatThrownBy(() -> start("spring.application.name=mail"))
        .hasStackTraceContaining("namespace=semel keeps the existing records");
    start("spring.application.name=mail", "semel.namespace=mail");
    start("spring.application.name=renamed", "semel.namespace=semel");
  }

  private static void start(String... properties) {
    App.plain(List.of(SharedStore.class), properties).close();
  }
}

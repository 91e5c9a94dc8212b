package dev.semel.gateway;

import static dev.semel.gateway.Shared.newKey;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Browser;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.Tab;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Django on gunicorn, directly and through the gateway. Run by {@code scripts/stress gateway}. */
class DjangoCheck {
  @TempDir static Path folder;

  /** Three origins. Each serves a page, and the shop allows the first two. */
  private static List<Upstream> sites;

  private static Django shop;
  private static Gateway gateway;

  @BeforeAll
  static void start() {
    sites = List.of(new Upstream(), new Upstream(), new Upstream());
    shop = new Django(Io.freePort(), folder.resolve("ledger"), origin(0), origin(1));
    gateway =
        new Gateway(
            shop.port,
            "--store=memory",
            "--routes.forms.paths=/checkout",
            "--routes.forms.missing-key=reject");
  }

  @AfterAll
  static void stop() {
    gateway.close();
    shop.close();
    sites.forEach(Upstream::close);
  }

  static Stream<Http> requests() {
    Http pay = Http.post(0, "/pay");
    String upload =
        "--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.txt\"\r\n\r\n%s\r\n--b--\r\n"
            .formatted("x".repeat(3 << 20));
    return Stream.of(
        pay,
        pay.at("/pay?a=1&a=%C3%A9+2&b").form("amount=12&note=caf%C3%A9&note=%26"),
        pay.body("multipart/form-data; boundary=b", upload.getBytes(UTF_8)),
        pay.header("Origin", origin(0)),
        pay.header("Origin", origin(2)),
        pay.at("/checkout"),
        pay.at("/export"),
        pay.at("/broken"));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("requests")
  void answerAndItsReplayAreDjangos(Http request) {
    String key = newKey();
    Http guarded = request.to(gateway.port).key(key);

    Answer direct = request.to(shop.port).send();

    for (Answer through : List.of(guarded.send(), guarded.send())) {
      assertThat(through.status()).isEqualTo(direct.status());
      assertThat(through.body()).isEqualTo(direct.body());
      assertThat(headers(through)).isEqualTo(headers(direct));
    }
    assertThat(shop.runs(key)).isEqualTo(1);
  }

  @Test
  void retryThatTakesNoGzipGetsWhatDjangoWouldSendIt() {
    for (String path : List.of("/pay", "/export")) {
      Http request = gateway.post(newKey()).at(path).header("Accept-Encoding", "gzip, br");
      assertThat(request.send().header("Content-Encoding")).isEqualTo("gzip");

      Http plain = request.header("Accept-Encoding", "identity");
      Answer replay = plain.send();

      assertThat(replay.isReplay()).isTrue();
      assertThat(replay.body()).isEqualTo(plain.to(shop.port).send().body());
    }
  }

  @Test
  void refusalOfAnUnreadBodyReachesTheClientAndFreesTheKey() {
    Http upload = gateway.post(newKey()).at("/private").body("text/csv", new byte[8 << 20]);

    assertThat(Stream.generate(upload::send).limit(40))
        .map(answer -> answer.outcome() + " " + answer.text())
        .containsOnly("401 Sign in");
  }

  @Test
  void chromiumReadsReplaysAndRefusalsWhereDjangoAllowsItsOrigin() {
    String key = newKey();
    try (Tab tab = Browser.chromium()) {
      tab.open(origin(0));
      assertThat(pay(tab, gateway.port, key, "{}")).startsWith("201");

      tab.open(origin(1));
      assertThat(pay(tab, shop.port, newKey(), "{}")).startsWith("201");
      assertThat(pay(tab, gateway.port, key, "{}")).isEqualTo("201 true");
      assertThat(pay(tab, gateway.port, key, "[]")).startsWith("422");

      tab.open(origin(2));
      assertThat(pay(tab, shop.port, newKey(), "{}")).isEqualTo("blocked");
      assertThat(pay(tab, gateway.port, key, "{}")).isEqualTo("blocked");
    }
    assertThat(shop.runs(key)).isEqualTo(1);
  }

  @Test
  void chromiumShowsWhyAFormWasRefused() {
    try (Tab tab = Browser.chromium()) {
      tab.open("http://127.0.0.1:" + gateway.port + "/page");
      tab.eval("document.body.innerHTML = '<form method=post action=/checkout><button>Pay'");

      tab.click("button");

      assertThat(tab.awaitText("body", "400 Bad Request")).contains("Idempotency-Key");
    }
  }

  private static String pay(Tab tab, int port, String key, String body) {
    return tab.eval(
        """
        fetch('http://127.0.0.1:%d/pay', {method: 'POST', credentials: 'include', body: '%s',
            headers: {'Content-Type': 'application/json', 'Idempotency-Key': '%s'}})
          .then(answer => answer.status + ' ' + answer.headers.get('Idempotent-Replayed'), () => 'blocked')
        """
            .formatted(port, body, key));
  }

  private static String origin(int site) {
    return "http://127.0.0.1:" + sites.get(site).port;
  }

  /** Without those of one connection or one moment. */
  private static Map<String, List<String>> headers(Answer answer) {
    Map<String, List<String>> headers = new TreeMap<>(answer.headers());
    headers
        .keySet()
        .removeIf(
            name ->
                name.matches(
                    "(?i)connection|date|transfer-encoding|content-length|idempotent-replayed"));
    return headers;
  }
}

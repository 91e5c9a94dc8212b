package dev.semel.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.servlet.IdempotencyFilterBuilder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** Starts sites for a test, and stops them after it. */
abstract class SiteTest {
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  /** Holds a handler until the test lets it go. */
  final CountDownLatch gate = new CountDownLatch(1);

  <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  Site site(Container container, IdempotencyFilterBuilder guard) {
    return closing(new Site(container, guard == null ? null : guard.build()));
  }

  static List<String> outcomes(Http... requests) {
    return Stream.of(requests).map(request -> request.send().outcome()).toList();
  }

  /**
   * Sends a request twice, checks that it ran once and was replayed, and returns the first answer.
   */
  static Answer twice(Site site, Http request) {
    int before = site.runs();
    Answer first = request.send();
    expectReplay(first, request.send());
    assertThat(site.runs()).as("runs of %s", site.served).isEqualTo(before + 1);
    return first;
  }

  static void expectReplay(Answer first, Answer again) {
    assertThat(first.isReplay()).as("first is marked: %s", first).isFalse();
    assertThat(again.isReplay()).as("%s is a replay of %s", again, first).isTrue();
    assertThat(essence(again)).isEqualTo(essence(first));
  }

  /** An answer without its framing, date, cookies, server's port, and the compressor's Vary. */
  static String essence(Answer answer) {
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(answer.headers());
    if (headers.containsKey("set-cookie")) {
      // Jetty adds this to every response that sets a cookie.
      headers.remove("expires");
    }
    List.of(
            "date",
            "content-length",
            "transfer-encoding",
            "connection",
            "keep-alive",
            "set-cookie",
            "idempotent-replayed",
            ":status",
            "vary")
        .forEach(headers::remove);
    String body =
        answer.status() == 0
            ? ""
            : answer.body().length < 2000
                ? new String(answer.body(), ISO_8859_1)
                : answer.body().length + " bytes, " + UUID.nameUUIDFromBytes(answer.body());
    return answer.status()
        + " "
        + headers.toString().replaceAll("127.0.0.1:\\d+", "host").replace("; charset", ";charset")
        + " "
        + body;
  }

  @AfterEach
  void closeAll() throws Exception {
    gate.countDown();
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }
}

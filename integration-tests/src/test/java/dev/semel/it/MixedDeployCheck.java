package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.RedisServer;
import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A node of an earlier release and one of this tree on one store, as in a rolling deploy. It needs
 * that release's jars, so {@code scripts/mixed-deploy} runs it, and the ordinary build does not.
 */
class MixedDeployCheck extends SiteTest {
  private static final String[] SETTINGS = {
    "hash-window=5m",
    "encryption-keys=AAECAwQFBgcICQoLDA0ODw==",
    "routes.refunds.paths=/refunds",
    "routes.refunds.key-fields=/id",
    "routes.refunds.scope=global",
    "routes.waiting.paths=/orders/waiting",
    "routes.waiting.wait=60s"
  };

  private Node node(boolean old, String store, boolean transactional) {
    String path = System.getProperty("java.class.path");
    String ours =
        Stream.of(path.split(File.pathSeparator, -1))
            .filter(entry -> !entry.matches(".*/(filter|[a-z]+-store|concurrency)/target/.*"))
            .collect(Collectors.joining(File.pathSeparator));
    String[] settings =
        Stream.concat(
                Stream.of("store=" + store, "transactional=" + transactional), Stream.of(SETTINGS))
            .toArray(String[]::new);
    Node node =
        closing(
            new Node(
                old
                    ? requireNonNull(System.getProperty("release.jars")) + File.pathSeparator + ours
                    : path,
                Container.TOMCAT,
                List.of("-verbose:class"),
                settings));
    assertThat(
            node.process
                .output()
                .lines()
                .filter(line -> line.contains("dev.semel.servlet.IdempotencyFilter source")))
        .singleElement()
        .matches(line -> line.contains("/release/") == old);
    return node;
  }

  private static Map<String, Http> requests() {
    Http post = Http.post(0, "/orders").json("{\"order\":\"" + UUID.randomUUID() + "\"}");
    String part = "--e\r\nContent-Disposition: form-data; name=\"file\"\r\n\r\ntext\r\n--e--\r\n";
    Map<String, Http> all = new TreeMap<>();
    all.put("anonymous", post.newKey());
    all.put("signed in", post.newKey().header("X-User", "ann"));
    all.put(
        "printed name",
        post.newKey().header("X-User", "shop.User@1a2b").header("Authorization", "Bearer t"));
    all.put(
        "API key and session",
        post.newKey().header("X-Api-Key", "k").header("Cookie", "JSESSIONID=s"));
    all.put("form", post.newKey().form("a=1&b=%3C"));
    all.put("wrapped form", post.newKey().form("a=1&b=%3C").header("X-Wrap", "escaping"));
    all.put("changed form", post.newKey().form("a=1&b=<").header("X-Wrap", "escaping-stream"));
    all.put("upload", Multipart.of(post.at("/upload").newKey(), "a", "1", new byte[100]));
    all.put(
        "mixed upload",
        post.at("/upload/raw").newKey().body("multipart/mixed; boundary=e", part.getBytes(UTF_8)));
    all.put("field key", post.at("/refunds").json("{\"id\":\"" + UUID.randomUUID() + "\"}"));
    all.put("hashed and signed in", post.header("X-User", "ann"));
    all.put("hashed in a session", post.header("Cookie", "JSESSIONID=s"));
    all.put("hashed with an API key", post.header("X-Api-Key", "k"));
    return all;
  }

  @ParameterizedTest(name = "{0}, transactional {1}, the release first: {2}")
  @CsvSource({
    "redis,false,true",
    "redis,false,false",
    "postgres,false,true",
    "postgres,false,false",
    "postgres,true,true",
    "postgres,true,false"
  })
  void eachWaitsForAndReplaysWhatTheOtherWrote(
      String kind, boolean transactional, boolean oldFirst) {
    String store =
        kind.equals("redis")
            ? closing(RedisServer.start()).url()
            : PostgresServer.shared().newDatabase().url();
    Node writer = node(oldFirst, store, transactional);
    Node reader = node(!oldFirst, store, transactional);
    reader.letHandlersGo();

    Http held = Http.post(0, "/orders/waiting").newKey();
    Http hashed = Http.post(0, "/orders").header("X-Api-Key", "k");
    CompletableFuture<Answer> first = writer.begin(held);
    CompletableFuture<Answer> firstHashed = hashed.to(writer.port).start();
    until(() -> writer.runs() == 2);
    CompletableFuture<Answer> waiting = held.to(reader.port).start();
    assertThat(hashed.to(reader.port).send().outcome()).isEqualTo("409 in-progress");
    assertThat(waiting).isNotDone();
    writer.letHandlersGo();
    expectReplay(first.join(), waiting.join());
    expectReplay(firstHashed.join(), hashed.to(reader.port).send());

    requests()
        .forEach(
            (name, request) -> {
              Answer answer = request.to(writer.port).send();
              Answer again = request.to(reader.port).send();
              assertThat(again.outcome() + again.text())
                  .as(name)
                  .isEqualTo("200 replay" + answer.text());
            });
    Http stranger = Http.post(writer.port, "/orders");
    assertThat(outcomes(stranger, stranger.to(reader.port), held.to(reader.port).json("{}")))
        .containsExactly("200", "422 duplicate", "422 key-reused");
    assertThat(reader.runs()).isZero();
  }
}

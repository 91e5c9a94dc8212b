package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.RecordStatus;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.RedisServer;
import dev.semel.servlet.Caller;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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

  private Node node(boolean old, String store, boolean transactional, String... more) {
    String path = System.getProperty("java.class.path");
    String ours =
        Stream.of(path.split(File.pathSeparator, -1))
            .filter(entry -> !entry.matches(".*/(filter|[a-z]+-store|concurrency)/target/.*"))
            .collect(Collectors.joining(File.pathSeparator));
    String[] settings =
        Stream.of(new String[] {"store=" + store, "transactional=" + transactional}, SETTINGS, more)
            .flatMap(Stream::of)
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
    String store = newStore(kind);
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

  @ParameterizedTest
  @ValueSource(strings = {"redis", "postgres"})
  void releaseRunsNothingAgainThatThisTreeLeftInDoubtOrErased(String kind) {
    String store = newStore(kind);
    Node old =
        node(
            true,
            store,
            false,
            "routes.t.paths=/orders/transfers",
            "routes.t.unknown-outcome=rerun");
    old.letHandlersGo();
    Site ours = ours(store);
    Records records = ours.guard.records();
    Function<String, Http> post =
        key -> Http.post(ours.port, "/orders").key(key).header("X-User", "ann");

    ours.handler =
        (request, response) -> {
          request.setAttribute(
              "org.springframework.web.servlet.DispatcherServlet.EXCEPTION", new IOException());
          response.setStatus(500);
          response.getWriter().print("sorry");
        };
    Answer advised = post.apply("advised").send();
    ours.handler = Handler.AS_TOLD;
    post.apply("thrown").header("X-Status", "throw").send();
    post.apply("erased").send();
    until(() -> records.erase(records.reference(Caller.named("ann"), "erased")));
    Http resumable = post.apply("resumable").at("/orders/transfers");
    ours.handler =
        (request, response) -> {
          IdempotencyFilter.attempt(request).orElseThrow().steps().idempotent("charge", key -> {});
          throw new IllegalStateException("the ledger is down");
        };
    assertThat(resumable.send().outcome()).isEqualTo("503 interrupted");
    until(() -> records.unsettled(null, 10).records().size() == 3);

    expectReplay(advised, post.apply("advised").to(old.port).send());
    assertThat(
            outcomes(
                post.apply("thrown").to(old.port),
                post.apply("erased").to(old.port),
                resumable.to(old.port)))
        .containsExactly("500 outcome-unknown", "410 response-not-stored", "500 record-unreadable");
    assertThat(old.runs()).isZero();
    assertThat(records.unsettled(null, 10).records()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis", "postgres"})
  void runThatTheReleaseLosesIsListedAndCanBeResolved(String kind) {
    String store = newStore(kind);
    Records records = ours(store).guard.records();
    Node dying = node(true, store, false, "lease=1s");
    Http request = Http.post(0, "/orders").key("lost").header("X-User", "ann");
    var unused = dying.begin(request);
    dying.process.kill();

    String reference = records.reference(Caller.named("ann"), "lost");
    assertThat(
            until(
                Duration.ofMinutes(3),
                () -> records.unsettled(null, 10).records(),
                listed -> !listed.isEmpty()))
        .extracting(RecordStatus::reference)
        .containsExactly(reference);
    assertThat(records.resolve(reference, Reply.of(202))).isTrue();
    assertThat(records.unsettled(null, 10).records()).isEmpty();
    assertThat(request.to(node(true, store, false).port).send().outcome()).isEqualTo("202 replay");
  }

  private String newStore(String kind) {
    return kind.equals("redis")
        ? closing(RedisServer.start()).url()
        : PostgresServer.shared().newDatabase().url();
  }

  private Site ours(String store) {
    return site(
        Container.TOMCAT,
        Site.settings(SETTINGS)
            .set("store", store)
            .set("routes.t.paths", "/orders/transfers")
            .set("routes.t.unknown-outcome", "resume"));
  }
}

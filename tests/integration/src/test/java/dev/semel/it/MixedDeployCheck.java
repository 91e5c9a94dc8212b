package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.RecordStatus;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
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
    "encryption-keys=AAECAwQFBgcICQoLDA0ODw==",
    "routes.refunds.paths=/refunds",
    "routes.refunds.key-fields=/id",
    "routes.refunds.scope=global"
  };

  private Node node(boolean old, String store, boolean transactional, String... more) {
    String path = System.getProperty("java.class.path");
    String ours =
        Stream.of(path.split(File.pathSeparator, -1))
            .filter(
                entry ->
                    !entry.matches(
                        ".*/(core|filter|[a-z]+-store|concurrency|(sql|spring)/\\w+)/target/.*"))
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
    return all;
  }

  @ParameterizedTest(name = "{0}, transactional {1}, the release first: {2}")
  @CsvSource({
    "redis,false,true",
    "redis,false,false",
    "postgres,false,true",
    "postgres,false,false",
    "postgres,true,true",
    "postgres,true,false",
    "mysql,false,true",
    "mysql,false,false",
    "mysql,true,true",
    "mysql,true,false"
  })
  void neitherRunsTheOthersKeysAndThisTreeReplaysThem(
      String kind, boolean transactional, boolean oldFirst) {
    String store = newStore(kind);
    Node writer = node(oldFirst, store, transactional);
    Node reader = node(!oldFirst, store, transactional);
    reader.letHandlersGo();

    Http held = Http.post(0, "/orders").newKey();
    CompletableFuture<Answer> first = writer.begin(held);
    assertThat(held.to(reader.port).send().status()).isGreaterThanOrEqualTo(400);
    writer.letHandlersGo();
    assertThat(first.join().status()).isEqualTo(200);

    requests()
        .forEach(
            (name, request) -> {
              Answer answer = request.to(writer.port).send();
              Answer again = request.to(reader.port).send();
              if (oldFirst || again.status() < 400) {
                assertThat(again.outcome() + again.text())
                    .as(name)
                    .isEqualTo("200 replay" + answer.text());
              }
            });
    assertThat(reader.runs()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis", "postgres", "mysql"})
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
    post.apply("advised").send();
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

    for (Http retry :
        List.of(post.apply("advised"), post.apply("thrown"), post.apply("erased"), resumable)) {
      assertThat(retry.to(old.port).send().status()).isGreaterThanOrEqualTo(400);
    }
    assertThat(old.runs()).isZero();
    assertThat(records.unsettled(null, 10).records()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis", "postgres", "mysql"})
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
    assertThat(request.to(ours(store).port).send().outcome()).isEqualTo("202 replay");
  }

  private String newStore(String kind) {
    return StoreImage.start(kind, this::closing).url();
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

package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.RecordStatus;
import dev.semel.Semel;
import dev.semel.concurrency.EditLocks;
import dev.semel.concurrency.Locks;
import dev.semel.postgres.PostgresStore;
import dev.semel.redis.RedisStore;
import dev.semel.rig.Answer;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.RedisServer;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Replays from bytes that format 1 stored. A record is found only if the key derivation still gives
 * its name, and opens only if the fingerprint still matches, so each case is a known answer for
 * both.
 *
 * <p>Neither {@code format-1.json} nor the requests here may ever change. A new format gets a new
 * file. The file's hashed requests are left out, as a release may rename those.
 */
@ParameterizedClass(name = "{0}")
@ValueSource(strings = {"redis", "postgres"})
class StoredFormatTest extends SiteTest {
  static final String[] SETTINGS = {
    "encryption-keys=AAECAwQFBgcICQoLDA0ODw==",
    "tenant-headers=X-Tenant",
    "routes.refunds.paths=/refunds",
    "routes.refunds.key-fields=/refund/id",
    "routes.refunds.scope=global",
    "routes.refunds.compare=key"
  };
  static final String ORDER =
      "{\"name\":\"S\\u00e3o \\\"J\\\""
          + " 😀\",\"price\":1.50,\"big\":1e40,\"lines\":[{\"sku\":\"A-1\",\"gift\":false},null],\"_csrf\":1}";

  @Parameter String kind;
  private final JsonNode fixtures =
      Io.get(() -> new ObjectMapper().readTree(getClass().getResourceAsStream("/format-1.json")));
  private Database database;
  private Store store;

  static Map<String, Http> requests(int port) {
    Http post = Http.post(port, "/orders");
    String wide =
        IntStream.range(0, 600)
            .mapToObj(i -> "\"m" + i + "\":" + i)
            .collect(Collectors.joining(",", "[{", "}]"));
    String parts =
        "--b\r\n"
            + "Content-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\n"
            + "Content-Type: text/plain\r\n\r\n"
            + "text\r\n"
            + "--b--\r\n";
    Map<String, Http> all = new TreeMap<>();
    Stream.of(
            "plain",
            "encrypted",
            "error",
            "redirect",
            "not-stored",
            "running",
            "lapsed",
            "abandoned")
        .forEach(name -> all.put(name, post.key(name)));
    all.put("compressed with its request", post.key("json").json(ORDER).header("X-User", "ann"));
    all.put(
        "compressed",
        post.at("/orders?b=2&a=%C3%A9")
            .key("form")
            .form("z=1&a=x+y&a=2")
            .header("If-Match", "\"7\""));
    all.put(
        "large object",
        post.key("wide")
            .json(wide)
            .header("Authorization", "Bearer t")
            .header("X-Tenant", "north"));
    all.put(
        "multipart",
        post.key("parts").body("multipart/form-data; boundary=b", parts.getBytes(UTF_8)));
    all.put(
        "bytes in a session",
        post.key("bytes")
            .body("text/plain", new byte[] {0, -1})
            .header("Cookie", "JSESSIONID=abc"));

    all.put("field key", post.at("/refunds").json("{\"refund\":{\"id\":12.50}}"));
    return all;
  }

  @BeforeEach
  void load() {
    if (kind.equals("redis")) {
      RedisServer redis = closing(RedisServer.start());
      for (JsonNode record : fixtures.findValues("redis")) {
        redis.cli(
            "eval",
            "redis.call('set', KEYS[1], (ARGV[1]:gsub('..', function(h) return"
                + " string.char(tonumber(h, 16)) end)), 'px', ARGV[2])",
            "1",
            record.get("key").asText(),
            record.get("value").asText(),
            record.get("ttl").asText());
      }
      store = closing(RedisStore.open(redis.url()));
      return;
    }
    database = PostgresServer.shared().newDatabase(fixtures.get("schema").asText());
    database.execute(
        fixtures.findValuesAsText("postgres").stream()
            .collect(Collectors.joining(", ", "insert into semel_record values ", "")));
    store = closing(PostgresStore.open(database.url()));
  }

  @Test
  void everyRequestGetsItsAnswer() {
    Site site =
        site(Container.JETTY, Site.settings(SETTINGS).set("sweep-interval", "50ms").store(store));

    requests(site.port)
        .forEach(
            (name, request) -> {
              JsonNode expected = fixtures.get("requests").get(name);
              assertThat(describe(request.send()))
                  .as(name)
                  .isEqualTo(expected.get("answer").asText());
              assertThat(
                      site.guard
                          .records()
                          .find(expected.get("reference").asText())
                          .orElseThrow()
                          .derivedKey())
                  .as(name)
                  .isEqualTo(expected.get("derivedKey").asText());
            });
    assertThat(site.runs()).isZero();
    assertThat(
            until(
                () -> site.guard.records().unsettled(null, 9).records(),
                listed -> listed.size() > 1))
        .extracting(RecordStatus::reference)
        .containsExactlyInAnyOrder(
            fixtures.at("/requests/lapsed/reference").asText(),
            fixtures.at("/requests/abandoned/reference").asText());
  }

  @Test
  void operationReplaysAndKnowsItsPayload() {
    Operation<String> charge =
        closing(Semel.builder().store(store).build()).operation("charge", String.class);

    assertThat(charge.run("m-1", Map.of("amount", 12), attempt -> "again"))
        .isEqualTo(new Outcome.Done<>("receipt", true));
    assertThat(charge.run("m-1", Map.of("amount", 13), attempt -> "again"))
        .isEqualTo(new Outcome.KeyReused<>());
  }

  @Test
  void locksAreStillHeld() {
    Locks locks = closing(Locks.on(store).wait(Duration.ZERO).build());
    EditLocks edits = EditLocks.on(store, locks);

    assertThatThrownBy(() -> locks.named("stock:1").call(() -> true))
        .hasMessageStartingWith("locked");
    assertThatThrownBy(() -> edits.forWrite("product:2", null).call(() -> true))
        .hasMessageStartingWith("locked");
    assertThatThrownBy(() -> edits.acquire("product:1")).hasMessageStartingWith("locked");
    assertThat(
            edits.forWrite("product:1", fixtures.get("lockToken").asText()).call(() -> "written"))
        .isEqualTo("written");
  }

  static String describe(Answer answer) {
    return answer.header("Content-Type").contains("problem")
        ? answer.outcome() + " " + answer.header("Location")
        : String.join(
            " ",
            answer.outcome(),
            answer.header("Content-Type"),
            answer.header("Location"),
            answer.header("Link"),
            answer.text());
  }
}

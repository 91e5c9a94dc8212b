package dev.semel.it;

import static dev.semel.it.StoredSamples.ORDER;
import static dev.semel.it.StoredSamples.request;
import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.Outcome;
import dev.semel.RecordStatus;
import dev.semel.Semel;
import dev.semel.StepStatus;
import dev.semel.concurrency.EditLocks;
import dev.semel.concurrency.Locks;
import dev.semel.it.StoredSamples.Declined;
import dev.semel.it.StoredSamples.Order;
import dev.semel.it.StoredSamples.Receipt;
import dev.semel.redis.RedisStore;
import dev.semel.rig.Answer;
import dev.semel.rig.Io;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import dev.semel.store.Store;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Opens what the release of format 2 stored for the {@link StoredSamples}, with the schema of that
 * release. {@code format-2.json} may never change.
 */
@ParameterizedClass(name = "{0}, encrypted: {1}")
@CsvSource({
  "redis,false",
  "redis,true",
  "postgres,false",
  "postgres,true",
  "mysql,false",
  "mysql,true"
})
class StoredFormat2Test extends SiteTest {
  static final List<String> REQUEST_KEYS =
      List.of(
          "finished",
          "erased",
          "ledger",
          "resolved",
          "running",
          "declared",
          "thrown",
          "advised",
          "steps",
          "swept",
          "unswept");

  private static final JsonNode FIXTURES =
      Io.get(
          () ->
              new ObjectMapper()
                  .readTree(StoredFormat2Test.class.getResourceAsStream("/format-2.json")));
  private static final String BODY =
      "{\"name\":\"São 😀\",\"text\":\"" + "the same words ".repeat(20) + "\"}";
  private static final Receipt TRANSFERRED = new Receipt("ch_1", 1250, "7 no bonus");

  @Parameter(0)
  String kind;

  @Parameter(1)
  boolean encrypted;

  private Store store;
  private StoredSamples samples;

  @BeforeEach
  void load() {
    StoreImage image = StoreImage.start(kind, this::closing);
    image.loader().accept(texts(FIXTURES.get(kind).get("content")));
    store =
        closing(kind.equals("redis") ? RedisStore.open(image.url()) : SqlStores.open(image.url()));
    samples = new StoredSamples(store, kind, encrypted);
  }

  @Test
  void requestsAreReplayedRefusedListedAndResumed() {
    Site site = site(Container.TOMCAT, samples.filter().set("sweep-interval", "50ms"));
    site.handler = samples.handler();
    int port = site.port;
    Records records = site.guard.records();

    assertThat(
            Stream.of(
                    request(port, "finished"),
                    request(port, "hook").at("/orders/hooks"),
                    request(port, "ledger").at("/orders/ledger"),
                    StoredSamples.refund(port),
                    StoredSamples.aliased(port, "3c4d"),
                    request(port, "advised"),
                    request(port, "resolved"))
                .map(retry -> describe(retry.send())))
        .containsExactly(
            "201 replay /orders/7 finished: " + BODY,
            "201 replay /orders/7 hook: " + BODY,
            "201 replay /orders/7 ledger: " + BODY,
            "201 replay /orders/7 12: {\"id\":12}",
            "201 replay /orders/7 aliased: " + BODY,
            "502 replay /orders/7 advised: " + BODY,
            "202 replay  by hand");
    for (String key : REQUEST_KEYS) {
      expectKeys(key, records.find(reference(records, key)).orElseThrow());
    }
    List<String> inDoubt = List.of("declared", "thrown", "advised", "steps", "swept", "unswept");
    assertThat(
            until(
                () ->
                    records.unsettled(null, 20).records().stream()
                        .filter(run -> !run.isOperation())
                        .toList(),
                listed -> listed.size() >= inDoubt.size()))
        .allMatch(run -> run.route().isPresent() && run.cause().isPresent())
        .extracting(RecordStatus::reference)
        .containsExactlyElementsOf(inDoubt.stream().map(key -> reference(records, key)).toList());
    assertThat(
            outcomes(
                request(port, "finished").json("{}"),
                request(port, "erased"),
                request(port, "running"),
                request(port, "declared"),
                request(port, "thrown"),
                request(port, "swept"),
                request(port, "unswept")))
        .containsExactly(
            "422 key-reused",
            "410 response-not-stored",
            "409 in-progress",
            "500 outcome-unknown",
            "500 outcome-unknown",
            "500 outcome-unknown",
            "500 outcome-unknown");
    assertThat(records.resolve(reference(records, "swept"), Reply.of(204))).isTrue();
    assertThat(request(port, "swept").send().outcome()).isEqualTo("204 replay");
    assertThat(site.runs()).isZero();

    assertThat(describe(request(port, "steps").at("/orders/steps").send()))
        .isEqualTo("201 /orders/7 steps: " + TRANSFERRED);
    assertThat(samples.done).singleElement().asString().startsWith("ship ");
  }

  @Test
  void operationsAreReplayedAndUnfinishedOnesGoOn() {
    Semel node = closing(samples.operations("50ms"));
    var charge = StoredSamples.charge(node);
    var other = new Order(ORDER.id(), BigDecimal.ONE, ORDER.lines(), null);
    assertThat(charge.run("paid", ORDER, attempt -> null))
        .isEqualTo(new Outcome.Done<>(new Receipt("ch_0", 99, null), true));
    assertThat(charge.run("paid", other, attempt -> null)).isEqualTo(new Outcome.KeyReused<>());
    assertThat(charge.run("doubtful", ORDER, attempt -> null)).isInstanceOf(Outcome.Unknown.class);
    expectKeys("doubtful", charge.find("doubtful").orElseThrow());

    var transfers = samples.transfers(node);
    assertThatThrownBy(() -> transfers.run("declined", ORDER))
        .isInstanceOf(Declined.class)
        .hasMessage("no funds");
    Nodes.awaitFinished(transfers, "unfinished");
    assertThat(samples.done)
        .containsExactly("ship " + keys("unfinished work").get(0) + " " + ORDER + " north");
    assertThat(transfers.run("unfinished", ORDER)).isEqualTo(new Outcome.Done<>(TRANSFERRED, true));

    RecordStatus waiting = Nodes.awaitOperator(transfers, "step-in-doubt");
    expectKeys("step-in-doubt", waiting);
    assertThat(transfers.records().forgetStep(waiting.reference(), "charge")).isTrue();
    Nodes.awaitFinished(transfers, "step-in-doubt");
    assertThat(samples.done).hasSize(3).contains("charge " + keys("step-in-doubt work").get(0));
  }

  @Test
  void locksAreStillHeld() {
    Locks locks = closing(Locks.on(store).wait(Duration.ZERO).build());
    EditLocks edits = EditLocks.on(store, locks);
    String token = FIXTURES.get(kind).get("lockToken").asText();

    assertThatThrownBy(() -> locks.named("stock:1").call(() -> true))
        .hasMessageStartingWith("locked");
    assertThatThrownBy(() -> edits.acquire("product:1")).hasMessageStartingWith("locked");
    assertThat(edits.forWrite("product:1", token).call(() -> "written")).isEqualTo("written");
  }

  /** The derived key, and then that of each step. */
  private void expectKeys(String key, RecordStatus status) {
    assertThat(
            Stream.concat(
                Stream.of(status.derivedKey()), status.steps().stream().map(StepStatus::key)))
        .as(key)
        .containsExactlyElementsOf(keys(key));
  }

  private List<String> keys(String name) {
    return texts(FIXTURES.get("keys").get(samples.namespace() + " " + name));
  }

  private static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  private static String reference(Records records, String key) {
    return records.reference(Caller.named("ann"), key);
  }

  private static String describe(Answer answer) {
    return answer.outcome() + " " + answer.header("Location") + " " + answer.text();
  }
}

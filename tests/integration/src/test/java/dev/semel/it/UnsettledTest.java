package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Attempt;
import dev.semel.Listener;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.RecordPage;
import dev.semel.RecordStatus;
import dev.semel.Semel;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.EntryCodec;
import dev.semel.internal.record.Fingerprint;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Logs;
import dev.semel.rig.Tier;
import dev.semel.rig.Wait;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Finding;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.servlet.IdempotencyFilterBuilder;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs in doubt, as the engineer on call meets them. */
@Tag(Tier.QUICK)
class UnsettledTest extends StoreTest {
  private static final String UNKNOWN = "500 outcome-unknown";
  private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
  private static final Reply PAID = Reply.of(200).withBody("text/plain", "paid".getBytes(UTF_8));

  /** What Spring MVC does with a catch-all advice. */
  private static final Handler ADVISED =
      (request, response) -> {
        request.setAttribute(
            "org.springframework.web.servlet.DispatcherServlet.EXCEPTION",
            new IOException("timed out"));
        response.setStatus(500);
        response.getWriter().print("sorry, ana@example.org");
      };

  private final List<RecordStatus> heard = new CopyOnWriteArrayList<>();
  private final AtomicLong counted = new AtomicLong(-1);
  private final String namespace = UUID.randomUUID().toString();
  private Store shared;

  private final Listener listener =
      new Listener() {
        @Override
        public void runUnsettled(RecordStatus run) {
          heard.add(run);
        }

        @Override
        public void unsettledCounted(long count, Duration oldestAge) {
          counted.set(count);
        }
      };

  @BeforeEach
  void openStore() {
    shared = store();
  }

  private IdempotencyFilterBuilder node(String... settings) {
    return Site.settings(settings)
        .store(shared)
        .namespace(namespace)
        .sweepInterval(Duration.ofMillis(30))
        .listener(listener);
  }

  private static List<RecordStatus> listed(Site site, int expected) {
    return until(
        () -> site.guard.records().unsettled(null, 1000).records(), all -> all.size() == expected);
  }

  /** Loses the runs of these requests with their node. */
  private void lose(String[] settings, List<UnaryOperator<Http>> requests) {
    var link = new Link(shared);
    Site dying = site(node(settings).store(link.store).lease(Duration.ofMillis(600)));
    dying.handler = Handler.CREATES.after(gate);
    requests.forEach(
        request -> {
          var unused =
              dying.begin(request.apply(Http.post(dying.port, "/orders").header("X-User", "ana")));
        });
    link.cut();
    pass(Duration.ofMillis(600));
  }

  @Test
  void lostRunIsListedCountedAndReportedOnceWithNoRetry() {
    Logs logs = closing(new Logs());
    Site site = site(node());
    var unused = site(node());
    Instant before = Instant.now().minusMillis(1);
    lose(
        new String[0],
        List.of(
            post ->
                post.key("secret-key")
                    .header("traceparent", "00-" + TRACE + "-00f067aa0ba902b7-01")));

    RecordStatus run = listed(site, 1).get(0);
    until(() -> counted.get() == 1 && !heard.isEmpty());
    assertThat(run.reference())
        .isEqualTo(site.guard.records().reference(Caller.named("ana"), "secret-key"));
    assertThat(run.route()).contains("/**");
    assertThat(run.traceId()).contains(TRACE);
    assertThat(run.startedAt().orElseThrow()).isBetween(before, Instant.now());
    assertThat(run.cause().orElseThrow()).contains("its node died");
    assertThat(run.toString()).doesNotContain("secret-key", "1200");

    Http retry = site.post().key("secret-key").header("X-User", "ana");
    assertThat(outcomes(retry, retry)).containsOnly(UNKNOWN);
    assertThat(site.guard.records().by("olga\nforged line").resolve(run.reference(), PAID))
        .isTrue();
    until(() -> counted.get() == 0);
    assertThat(listed(site, 0)).isEmpty();
    assertThat(heard).extracting(RecordStatus::reference).containsExactly(run.reference());
    assertThat(
            logs.text()
                .lines()
                .filter(line -> line.contains("Outcome unknown") && line.contains(run.reference())))
        .singleElement()
        .asString()
        .contains(run.derivedKey(), TRACE);
    assertThat(logs.text())
        .contains(
            "resolved the record with reference "
                + run.reference()
                + ", by 'olgaU+000Aforged line'");
    assertThat(site.runs()).isZero();
  }

  @Test
  void pagesGoFromOldestToNewestAndSurviveSettling() {
    Site site = site(node());
    for (int i = 0; i < 7; i++) {
      site.post().header("X-Status", "throw").send();
    }
    List<RecordStatus> all = listed(site, 7);
    assertThat(all).extracting(run -> run.startedAt().orElseThrow()).isSorted();

    Records records = site.guard.records();
    List<RecordStatus> paged = new ArrayList<>();
    Optional<String> next = Optional.empty();
    do {
      RecordPage page = records.unsettled(next.orElse(null), 3);
      paged.addAll(page.records());
      page.records().forEach(run -> records.forget(run.reference()));
      next = page.next();
    } while (next.isPresent());

    assertThat(paged)
        .map(RecordStatus::reference)
        .isEqualTo(all.stream().map(RecordStatus::reference).toList());
    assertThatThrownBy(() -> records.unsettled("nonsense", 3))
        .hasMessageContaining("'next' of an earlier page");
    assertThatThrownBy(() -> records.unsettled(null, 0)).hasMessageContaining("from 1 to 1000");
  }

  @Test
  void doubtOutlastsRetentionOnlyForKeysThatClientsCanReplace() {
    Site site =
        site(
            node(
                "retention=200ms",
                "hash-window=200ms",
                "scope=caller",
                "routes.a.paths=/orders/field",
                "routes.a.key-fields=/id",
                "routes.b.paths=/orders/kept",
                "routes.b.key-fields=/id",
                "routes.b.unsettled-retention=1h"));
    Http bare = Http.post(site.port, "/orders").header("X-User", "ana").json("{\"id\":1}");
    Http header = bare.key("k");
    Http kept = bare.at("/orders/kept");
    Http field = bare.at("/orders/field");
    for (Http request : List.of(header, kept, field, bare)) {
      request.header("X-Status", "throw").send();
    }
    Http finished = bare.key("finished");
    finished.send();
    pass(Duration.ofMillis(200));

    for (Http request : List.of(field, bare, finished)) {
      until(() -> request.send().outcome().equals("201"));
    }
    assertThat(outcomes(header, kept)).containsOnly(UNKNOWN);
    assertThat(heard).hasSize(4);
  }

  @Test
  void unsettledRetentionEndsToo() {
    Site site = site(node("retention=100ms", "unsettled-retention=1s"));
    Http request = site.post();
    request.header("X-Status", "throw").send();

    assertThat(listed(site, 1)).hasSize(1);
    pass(Duration.ofSeconds(1));
    assertThat(listed(site, 0)).isEmpty();
    assertThat(request.send().outcome()).isEqualTo("201");
  }

  @Test
  void lossOfHashedRunIsReportedThoughItsRecordIsGone() {
    lose(new String[] {"hash-window=50ms"}, List.of(post -> post));
    pass(Duration.ofMillis(100));
    var unused = site(node());

    until(() -> heard.size() == 1);
    assertThat(heard.get(0).route()).contains("/**");
  }

  @Test
  void serverErrorFromExceptionIsReplayedListedAndResolved() {
    var asked = new AtomicInteger();
    Site site =
        site(
            node()
                .reconciler(
                    (attempt, request) -> {
                      asked.incrementAndGet();
                      return Finding.notDone();
                    }));
    site.handler = ADVISED;
    Http request = site.post();
    twice(site, request);

    RecordStatus run = listed(site, 1).get(0);
    assertThat(run.state()).isEqualTo(StoredRecord.State.COMPLETED);
    assertThat(run.cause().orElseThrow()).contains("it ended in an error");
    assertThat(asked).hasValue(0);
    assertThat(heard).hasSize(1);
    assertThat(site.guard.records().resolve(run.reference(), PAID)).isTrue();
    assertThat(site.guard.records().resolve(run.reference(), PAID)).isFalse();
    assertThat(request.send().text()).isEqualTo("paid");
    assertThat(listed(site, 0)).isEmpty();
  }

  @Test
  void routeThatOptsInAsksItsReconcilerAboutServerError() {
    Deque<Finding> findings =
        new ArrayDeque<>(List.of(Finding.unknown(), Finding.done(PAID), Finding.notDone()));
    Site site =
        site(node("reconcile-errors=true").reconciler((attempt, request) -> findings.remove()));
    site.handler = ADVISED;
    Http charged = site.post();
    Http notCharged = site.post();
    Answer first = charged.send();
    notCharged.send();
    site.handler = Handler.CREATES;

    expectReplay(first, charged.send());
    assertThat(listed(site, 2)).hasSize(2);
    assertThat(outcomes(charged, notCharged, charged, notCharged))
        .containsExactly("200 replay", "201", "200 replay", "201 replay");
    assertThat(listed(site, 0)).isEmpty();
    assertThat(heard).hasSize(2);
  }

  @Test
  void bodyOfServerErrorGoesAtRetentionAndItsDoubtStays() {
    Site site = site(node("retention=300ms"));
    site.handler = ADVISED;
    Http request = site.post();
    request.send();
    String reference = listed(site, 1).get(0).reference();
    pass(Duration.ofMillis(300));

    until(() -> request.send().outcome().equals(UNKNOWN));
    var codec = new EntryCodec(List.of(), false);
    var id = new RecordId(namespace, reference);
    Entry stored = codec.decode(shared.find(id).join().orElseThrow().data());
    assertThat(new String(codec.unpack(id, stored, Fingerprint.ANY).bytes(), UTF_8))
        .doesNotContain("ana@");
    assertThat(site.runs()).isOne();
    assertThat(site.guard.records().resolve(reference, PAID)).isTrue();
  }

  @Test
  void outageDoesNotFloodTheLog() {
    Logs logs = closing(new Logs());
    Site site = site(node());
    site.handler = ADVISED;
    var unused = Wait.forAll(150, 4, i -> site.post().send());

    assertThat(listed(site, 150)).hasSize(150);
    assertThat(heard).hasSize(150);
    assertThat(logs.text().lines().filter(line -> line.contains("it ended in an error")).count())
        .isBetween(1L, 40L);
  }

  @Test
  void handlerDeclaresThatItDoesNotKnow() {
    Site site = site(node());
    site.handler =
        (request, response) -> {
          Attempt attempt = IdempotencyFilter.attempt(request).orElseThrow();
          attempt.release();
          attempt.declareUnknown();
          response.setStatus(429);
        };
    Http request = site.post();

    assertThat(outcomes(request, request)).containsExactly("429", UNKNOWN);
    assertThat(listed(site, 1).get(0).cause().orElseThrow()).contains("declared");
  }

  @Test
  void erasureDropsTheResponseAndKeepsTheKey() {
    Site site = site(node());
    Records records = site.guard.records();
    Http request = site.post().key("k").header("X-User", "ana");
    String reference = records.reference(Caller.named("ana"), "k");
    assertThat(records.erase(reference)).isFalse();
    request.send();

    assertThat(records.erase(reference)).isTrue();
    assertThat(outcomes(request, request.json("{}")))
        .containsExactly("410 response-not-stored", "422 key-reused");
    assertThat(site.runs()).isOne();
    assertThat(listed(site, 0)).isEmpty();
  }

  @Test
  void operationListsAndSettlesItsOwnRuns() {
    Semel semel = closing(Semel.builder().store(shared).set("namespace", namespace).build());
    Operation<String> charge = semel.operation("charge", String.class).with("retention", "1h");
    Operation<String> refund = semel.operation("refund", String.class);
    charge.run(
        "1",
        Map.of("cents", 5),
        attempt -> {
          attempt.declareUnknown();
          return "perhaps";
        });
    assertThatThrownBy(
            () ->
                refund.run(
                    "1",
                    attempt -> {
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);

    RecordStatus run = charge.records().unsettled(null, 1).records().get(0);
    assertThat(charge.records().unsettled(null, 1).next()).isEmpty();
    assertThat(run.route()).contains("charge");
    assertThat(run.reference()).isEqualTo(charge.records().reference("1"));
    assertThat(refund.records().forget(run.reference())).isFalse();
    assertThat(charge.records().resolve(run.reference(), "paid")).isTrue();
    assertThat(charge.run("1", Map.of("cents", 5), attempt -> "again"))
        .isEqualTo(new Outcome.Done<>("paid", true));
    assertThat(charge.records().erase(run.reference())).isTrue();
    assertThat(charge.run("1", Map.of("cents", 5), attempt -> "again"))
        .isEqualTo(new Outcome.NotStored<>());
    assertThat(charge.run("1", Map.of("cents", 6), attempt -> "again"))
        .isEqualTo(new Outcome.KeyReused<>());
  }

  @Test
  void storeOfTheUsersOwnHasTheListAndSteps() {
    Site site =
        site(
            node("routes.a.paths=/orders/steps", "routes.a.unknown-outcome=resume")
                .store(new Link(shared).store));
    site.post().header("X-Status", "throw").send();
    var charges = new AtomicInteger();
    site.handler =
        (request, response) -> {
          IdempotencyFilter.attempt(request)
              .orElseThrow()
              .steps()
              .idempotent("charge", key -> charges.incrementAndGet());
          Handler.AS_TOLD.handle(request, response);
        };
    Http steps = site.post().at("/orders/steps");

    assertThat(outcomes(steps.header("X-Status", "throw"), steps))
        .containsExactly("503 interrupted", "201");
    assertThat(charges).hasValue(1);
    assertThat(site.guard.records().unsettled(null, 9).records()).hasSize(1);
  }
}

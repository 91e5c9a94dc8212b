package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Attempt;
import dev.semel.RecordStatus;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Logs;
import dev.semel.rig.Tier;
import dev.semel.rig.Wait;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Finding;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import dev.semel.store.StoredRecord;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(Tier.QUICK)
class UnknownOutcomeTest extends StoreTest {
  private static final String UNKNOWN = "500 outcome-unknown";
  private static final Reply PAID = Reply.of(200).withBody("text/plain", "paid".getBytes(UTF_8));

  private static Http lostRun(Site site) {
    Http request = site.post().key("k").header("X-User", "ana");
    assertThat(request.header("X-Status", "throw").send().status()).isEqualTo(500);
    return request;
  }

  @Test
  void rerunFollowsExceptionsAndServerErrorsAndTellsTheHandler() {
    Site site = site("unknown-outcome=rerun");
    List<Attempt> attempts = new CopyOnWriteArrayList<>();
    site.handler =
        (request, response) -> {
          attempts.add(IdempotencyFilter.attempt(request).orElseThrow());
          Handler.AS_TOLD.handle(request, response);
        };
    Http hashed = Http.post(site.port, "/orders").header("X-User", "ana");

    assertThat(
            outcomes(
                hashed.header("X-Status", "throw"),
                hashed.header("X-Status", "502"),
                hashed.header("X-Status", "429"),
                hashed,
                hashed))
        .containsExactly("500", "502", "429", "201", "422 duplicate");
    assertThat(attempts)
        .extracting(Attempt::followsLostRun)
        .containsExactly(false, true, true, true);
    assertThat(attempts).extracting(Attempt::derivedKey).containsOnly(attempts.get(0).derivedKey());
  }

  @Test
  void oneReconcilerAtOnceAndTheHandlerStillGetsTheBody() {
    var asked = new AtomicInteger();
    Site site =
        site(
            settings()
                .reconciler(
                    (attempt, request) -> {
                      asked.incrementAndGet();
                      Wait.on(gate);
                      return request.getReader().readLine().contains("1200")
                              && attempt.key().equals("k")
                          ? Finding.notDone()
                          : Finding.unknown();
                    }));
    Http request = lostRun(site);
    site.handler = (in, out) -> in.getInputStream().transferTo(out.getOutputStream());
    CompletableFuture<Answer> reconciling = request.start();
    until(() -> asked.get() == 1);

    assertThat(outcomes(request, request)).containsOnly("409 in-progress");
    gate.countDown();
    assertThat(reconciling.join().text()).contains("1200");
    assertThat(asked).hasValue(1);
  }

  @Test
  void reconcilerThatThrowsLeavesTheDoubt() {
    Site site =
        site(
            settings()
                .reconciler(
                    (attempt, request) -> {
                      throw new IOException("the provider is down");
                    }));
    Http request = lostRun(site);

    assertThat(outcomes(request, request)).containsOnly(UNKNOWN);
    assertThat(site.runs()).isOne();
  }

  @Test
  void operatorGoesFromTheCustomersReferenceToResolution() {
    Site site = site();
    Http request = lostRun(site);
    Logs logs = closing(new Logs());
    Records records = site.guard.records();
    String reference = request.send().json().path("reference").asText();
    RecordStatus status = records.find(" " + reference + "\r\n").orElseThrow();

    assertThat(records.reference(Caller.named("ana"), "k")).isEqualTo(reference);
    assertThat(status.state()).isEqualTo(StoredRecord.State.LAPSED);
    assertThat(logs.text())
        .contains(reference, status.derivedKey(), status.cause().orElseThrow(), "/**");
    assertThat(List.of(records.resolve(reference, PAID), records.resolve(reference, Reply.of(500))))
        .containsExactly(true, false);
    assertThat(request.send())
        .extracting(Answer::outcome, Answer::text)
        .containsExactly("200 replay", "paid");
    assertThat(request.json("{}").send().outcome()).isEqualTo("422 key-reused");
    assertThat(logs.text()).contains("An operator resolved");
  }

  @Test
  void operatorCanForgetAnythingButLiveRun() {
    Site site = site();
    Http request = lostRun(site);
    Logs logs = closing(new Logs());
    Records records = site.guard.records();
    String reference = records.reference(Caller.named("ana"), "k");

    assertThat(List.of(records.forget(reference), records.forget(reference)))
        .containsExactly(true, false);
    site.handler = Handler.CREATES.after(gate);
    CompletableFuture<Answer> second = site.begin(request);
    assertThat(List.of(records.forget(reference), records.resolve(reference, PAID)))
        .containsOnly(false);
    gate.countDown();
    expectReplay(second.join(), request.send());
    assertThat(logs.text()).containsOnlyOnce("An operator forgot");
  }

  @Test
  void operatorFindsRecordsOfEveryKindOfCaller() {
    Site site =
        site(
            "tenant-headers=X-Tenant",
            "routes.r.paths=/refunds",
            "routes.r.key-fields=amount,currency",
            "routes.r.scope=global");
    Records records = site.guard.records();
    Http request = site.post().key("k").header("X-Tenant", "t");
    outcomes(request.header("X-Api-Key", "secret"), request.at("/refunds"));

    assertThat(
            records.find(
                records.reference(
                    Caller.withHeaders(Map.of("x-api-key", "secret")).inTenant("t"), "k")))
        .isPresent();
    assertThat(
            records.find(
                records.reference(
                    Caller.global().inTenant("t"), "post", "/refunds", List.of("1200", "USD"))))
        .isPresent();
    assertThatThrownBy(() -> records.find("*")).hasMessageContaining("43");
  }
}

package dev.semel.it;

import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.post;
import static com.github.tomakehurst.wiremock.client.WireMock.postRequestedFor;
import static com.github.tomakehurst.wiremock.client.WireMock.urlEqualTo;
import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.core.WireMockConfiguration;
import dev.semel.Outcome;
import dev.semel.RecordStatus;
import dev.semel.ResumableOperation;
import dev.semel.Semel;
import dev.semel.StepStatus;
import dev.semel.rig.Child;
import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import dev.semel.store.StoredRecord;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * One node is killed while it holds a transfer at every point before, inside and after each step,
 * once with a client that retries and once without. WireMock stands for the provider, which makes
 * one charge for each key.
 */
class CutTransferTest extends SiteTest {
  private static final List<String> INSIDE_AT_MOST_ONCE =
      List.of("entering-announce", "leaving-announce");

  private final WireMockServer provider =
      new WireMockServer(
          WireMockConfiguration.options()
              .bindAddress("127.0.0.1")
              .dynamicPort()
              .containerThreads(40));

  private final Database ledger = PostgresServer.shared().newDatabase(CutTransfer.SCHEMA);

  @ParameterizedTest
  @EnumSource
  void eachEndsWithOneRowOneChargeAndOneSettlement(StoreUrls kind) {
    provider.start();
    closing(provider::stop);
    provider.stubFor(post(anyUrl()).willReturn(ok("ch_1")));
    String store =
        kind == StoreUrls.POSTGRES ? ledger.url() + "&poolSize=20" : kind.start(this::closing);
    var transfer = new CutTransfer(store, ledger.url(), provider.port());
    Child dying =
        closing(
            Child.main(CutTransfer.class, store, ledger.url(), Integer.toString(provider.port())));
    for (String name : CutTransfer.OPERATIONS) {
      CutTransfer.POINTS.forEach(point -> dying.awaitOutput("waiting at " + name + "/" + point));
    }

    dying.kill();

    Semel survivor = closing(transfer.node("100ms"));
    for (String name : CutTransfer.OPERATIONS) {
      var operation = transfer.operation(survivor, name, (id, point) -> {});
      for (String point : CutTransfer.POINTS) {
        String id = name + "/" + point;
        boolean unknown = INSIDE_AT_MOST_ONCE.contains(point);
        if (name.equals("retried")) {
          assertThat(retry(operation, id))
              .as(id)
              .isInstanceOf(unknown ? Outcome.Unknown.class : Outcome.Done.class);
        }
        if (unknown) {
          settleAnnouncement(operation, id);
        }
        if (name.equals("alone")) {
          Nodes.awaitFinished(operation, id);
        }
        assertThat(retry(operation, id))
            .as(id)
            .isInstanceOfSatisfying(
                Outcome.Done.class, done -> assertThat(done.result()).isEqualTo("ch_1"));
        expectDoneOnce(id);
      }
      assertThat(operation.records().unsettled(null, 100).records()).isEmpty();
    }
  }

  private static Outcome<String> retry(ResumableOperation<String, String> operation, String id) {
    return until(() -> operation.run(id, id), outcome -> !(outcome instanceof Outcome.InProgress));
  }

  /** The run must name the step. An operator then asks the provider whether it was done. */
  private void settleAnnouncement(ResumableOperation<String, String> operation, String id) {
    RecordStatus run = Nodes.awaitOperator(operation, id);
    assertThat(run.state()).isEqualTo(StoredRecord.State.LAPSED);
    assertThat(run.cause().orElseThrow()).contains("announce");
    assertThat(run.steps())
        .extracting(StepStatus::name, StepStatus::isDone)
        .containsExactly(
            tuple("open", true),
            tuple("charge", true),
            tuple("settle", true),
            tuple("announce", false));
    expectPaidOnce(id);

    assertThat(
            keysSent("announce", id).isEmpty()
                ? operation.records().forgetStep(run.reference(), "announce")
                : operation.records().resolveStep(run.reference(), "announce", "null"))
        .isTrue();
  }

  private void expectDoneOnce(String id) {
    expectPaidOnce(id);
    assertThat(keysSent("announce", id)).as(id).hasSize(1);
  }

  private void expectPaidOnce(String id) {
    assertThat(ledger.count("opened where transfer = '" + id + "'")).as(id).isOne();
    assertThat(ledger.column("select charge from settled where transfer = '" + id + "'"))
        .as(id)
        .containsExactly("ch_1");
    List<String> charges = keysSent("charge", id);
    assertThat(charges).as(id).hasSize(id.endsWith("leaving-charge") ? 2 : 1);
    assertThat(charges).as(id).containsOnly(charges.get(0));
  }

  private List<String> keysSent(String step, String id) {
    return provider.findAll(postRequestedFor(urlEqualTo("/" + step + "/" + id))).stream()
        .map(request -> request.getHeader("Idempotency-Key"))
        .toList();
  }
}

package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.RecordStatus;
import dev.semel.Semel;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import dev.semel.rig.Wait;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Finding;
import dev.semel.servlet.IdempotencyFilterBuilder;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A run whose lease has lapsed at max-run, and whose handler is still at work. */
@Tag(Tier.QUICK)
class PastMaxRunTest extends StoreTest {
  private static final String IN_PROGRESS = "409 in-progress";

  private final AtomicInteger asked = new AtomicInteger();
  private Site site;
  private Http request;
  private String reference;

  private IdempotencyFilterBuilder brief() {
    return settings("lease=300ms", "max-run=100ms");
  }

  private Finding notDone() {
    asked.incrementAndGet();
    return Finding.notDone();
  }

  private CompletableFuture<Answer> overrun(IdempotencyFilterBuilder guard) {
    site = site(guard);
    site.handler = Handler.AS_TOLD.after(gate);
    request = site.post().key("k").header("X-User", "ana");
    reference = site.guard.records().reference(Caller.named("ana"), "k");
    CompletableFuture<Answer> first = site.begin(request);
    site.handler = Handler.CREATES;
    awaitLapse(() -> site.guard.records().find(reference));
    return first;
  }

  private void awaitLapse(Supplier<Optional<RecordStatus>> record) {
    until(() -> record.get().isPresent());
    pass(Duration.ofMillis(300));
    until(() -> record.get().map(RecordStatus::state).orElse(null) == StoredRecord.State.LAPSED);
  }

  @Test
  void reconcilerOnItsNodeIsNotAsked() {
    CompletableFuture<Answer> first = overrun(brief().reconciler((attempt, in) -> notDone()));

    assertThat(outcomes(request, request)).containsOnly(IN_PROGRESS);
    gate.countDown();
    expectReplay(first.join(), request.send());
    assertThat(site.runs()).isOne();
    assertThat(asked).hasValue(0);
  }

  @Test
  void itsNodeDoesNotRerunIt() {
    CompletableFuture<Answer> first = overrun(brief().set("unknown-outcome", "rerun"));

    assertThat(outcomes(request, request)).containsOnly(IN_PROGRESS);
    gate.countDown();
    expectReplay(first.join(), request.send());
    assertThat(site.runs()).isOne();
  }

  @Test
  void itsNodeStillKnowsAfterAnotherHasLookedIntoIt() {
    String namespace = UUID.randomUUID().toString();
    CompletableFuture<Answer> first =
        overrun(brief().namespace(namespace).reconciler((attempt, in) -> notDone()));
    Site other =
        site(settings().namespace(namespace).reconciler((attempt, in) -> Finding.unknown()));

    assertThat(outcomes(request.to(other.port), request))
        .containsExactly("500 outcome-unknown", IN_PROGRESS);
    gate.countDown();
    first.join();
    assertThat(site.runs() + other.runs()).isOne();
  }

  @Test
  void operatorCannotSettleItOnItsNode() {
    CompletableFuture<Answer> first = overrun(brief().reconciler((attempt, in) -> notDone()));
    Records records = site.guard.records();

    assertThat(List.of(records.resolve(reference, Reply.of(202)), records.forget(reference)))
        .containsOnly(false);
    gate.countDown();
    expectReplay(first.join(), request.send());
    assertThat(site.runs()).isOne();
  }

  @Test
  void operationIsRunAgainOnlyOnceItHasFailed() {
    Operation<String> charge =
        closing(
                Semel.builder()
                    .store(store())
                    .set("namespace", UUID.randomUUID().toString())
                    .set("lease", "300ms")
                    .set("max-run", "100ms")
                    .set("unknown-outcome", "rerun")
                    .build())
            .operation("charge", String.class);
    var first =
        CompletableFuture.runAsync(
            () ->
                charge.run(
                    "k",
                    attempt -> {
                      Wait.on(gate);
                      throw new IllegalStateException("the bank is down");
                    }),
            task -> new Thread(task).start());
    awaitLapse(() -> charge.find("k"));

    assertThat(charge.run("k", attempt -> "beside it")).isInstanceOf(Outcome.InProgress.class);
    gate.countDown();
    until(first::isCompletedExceptionally);
    assertThat(charge.run("k", attempt -> "after it"))
        .isEqualTo(new Outcome.Done<>("after it", false));
  }
}

package dev.semel.webflux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Semel;
import dev.semel.rig.Wait;
import dev.semel.spring.NotRunException;
import dev.semel.webflux.kotlin.SuspendedBilling;
import dev.semel.webflux.kotlin.SuspendedCalls;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.slf4j.MDC;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.reactive.AbstractReactiveTransactionManager;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Signal;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * {@code @RunOnce} on a Mono and on a suspend function. Each is called on a thread that must not
 * block.
 */
@ExtendWith(LoopWatch.class)
class RunOnceTest {
  private final App app = Shop.shared();
  private final Billing billing = app.bean(Billing.class);
  private final SuspendedCalls kotlin = new SuspendedCalls(app.bean(SuspendedBilling.class));
  private final TransactionalOperator transaction = TransactionalOperator.create(new NoDatabase());
  private final String id = UUID.randomUUID().toString();
  private final int before = app.runs();

  @Test
  void eachSubscriptionIsCall() {
    Mono<Billing.Receipt> charge = billing.charge(id, 5, Mono.empty());
    assertThat(ran()).isZero();

    assertThat(await(charge))
        .isEqualTo(await(charge))
        .extracting(Billing.Receipt::amounts)
        .isEqualTo(List.of(5));
    assertThat(outcomeOf(billing.charge(id, 6, Mono.empty()))).isEqualTo("KeyReused");
    assertThat(ran()).isEqualTo(1);
    assertThat(app.bean(Billing.Audit.class).seen).containsOnlyOnce("charge " + id);
  }

  @Test
  void emptyMonoIsResult() {
    assertThat(outcomeOf(billing.notify(id)) + outcomeOf(billing.notify(id))).isEqualTo("nullnull");
    assertThat(outcomeOf(billing.notify(" "))).isEqualTo("IllegalArgumentException");
    assertThat(ran()).isEqualTo(1);
  }

  @Test
  void errorLeavesDoubtUnlessItIsHarmless() {
    assertThat(
            Stream.of(new IOException(), new IllegalStateException(), new IOException())
                .map(failure -> outcomeOf(billing.charge(id, 5, Mono.error(failure)))))
        .containsExactly("IOException", "IllegalStateException", "Unknown");
    assertThat(ran()).isEqualTo(2);
  }

  @Test
  void runInDoubtHasItsTrace() {
    String trace = "0af7651916cd43dd8448eb211c80319c";
    try (var traced = MDC.putCloseable("traceId", trace)) {
      billing.charge(id, 5, Mono.error(new IllegalStateException())).onErrorComplete().block();
    }

    assertThat(
            app.bean(Semel.class)
                .operation("charge", Billing.Receipt.class)
                .find(id)
                .orElseThrow()
                .traceId())
        .contains(trace);
  }

  @Test
  void cancelDoesNotStopTheWork() {
    Mono<Billing.Receipt> charge = billing.charge(id, 5, app.bean(App.Runs.class).gate(id));
    var call = charge.subscribe();
    Wait.until(() -> ran() == 1);

    call.dispose();
    assertThat(outcomeOf(charge)).isEqualTo("InProgress");
    app.open(id);

    assertThat(settled(charge)).startsWith("Receipt");
    assertThat(ran()).isEqualTo(1);
  }

  @Test
  void resultWaitsForTheCallersTransaction() {
    Mono<Billing.Receipt> kept = billing.charge(id, 5, Mono.empty());
    Mono<Billing.Receipt> undone = billing.charge(id + "b", 5, Mono.empty());

    assertThat(await(transaction.transactional(kept))).isEqualTo(await(kept));
    assertThat(outcomeOf(transaction.transactional(undone.then(Mono.error(new IOException())))))
        .isEqualTo("IOException");
    assertThat(outcomeOf(undone)).isEqualTo("Unknown");
    assertThatThrownBy(() -> await(transaction.transactional(billing.transfer(id, null))))
        .hasMessageContaining("cannot be part of its caller's transaction");
    assertThat(ran()).isEqualTo(2);
  }

  @Test
  void nodeResumesMonoInItsFirstContext() {
    Mono<String> transfer = billing.transfer(id, null).contextWrite(Context.of("tenant", "north"));
    app.open(id);

    assertThat(outcomeOf(transfer)).isEqualTo("Declined");
    Wait.until(() -> ran() == 2);

    assertThat(settled(transfer)).isEqualTo("run " + (before + 1) + " for north");
    assertThat(ran()).isEqualTo(2);
  }

  @Test
  void callResumesWithTheFirstArgumentsAndContext() {
    assertThat(
            outcomeOf(
                billing
                    .lateTransfer(id, "first", null)
                    .contextWrite(Context.of("tenant", "north"))))
        .isEqualTo("Declined");

    assertThat(
            outcomeOf(
                billing
                    .lateTransfer(id, "second", null)
                    .contextWrite(Context.of("tenant", "south"))))
        .isEqualTo("run " + (before + 1) + " for north, first");
    assertThat(ran()).isEqualTo(2);
  }

  @Test
  void suspendFunctionsRunOnce() {
    assertThat(await(kotlin.charge(id, 5)))
        .isEqualTo(await(kotlin.charge(id, 5)))
        .containsExactly(5L, 36L);
    assertThat(outcomeOf(kotlin.charge(id, 6))).isEqualTo("KeyReused");
    assertThat(await(kotlin.notify(id)) + await(kotlin.notify(id))).isEqualTo("donedone");
    assertThat(ran()).isEqualTo(2);
  }

  @Test
  void nodeResumesSuspendFunction() {
    app.open(id);

    assertThat(outcomeOf(kotlin.transfer(id))).isEqualTo("IllegalStateException");
    Wait.until(() -> ran() == 2);

    assertThat(settled(kotlin.transfer(id))).isEqualTo("run " + (before + 1));
    assertThat(ran()).isEqualTo(2);
  }

  private int ran() {
    return app.runs() - before;
  }

  private static <T> T await(Mono<T> call) {
    return call.subscribeOn(Schedulers.parallel()).block(Duration.ofSeconds(30));
  }

  private static String settled(Mono<?> call) {
    return Wait.until(() -> outcomeOf(call), outcome -> !outcome.equals("InProgress"));
  }

  /** The result, the outcome if it did not run, or else the exception's class. */
  private static String outcomeOf(Mono<?> call) {
    Signal<?> end = await(call.materialize());
    Object other =
        end.getThrowable() instanceof NotRunException refusal
            ? refusal.outcome()
            : end.getThrowable();
    return other == null ? String.valueOf(end.get()) : other.getClass().getSimpleName();
  }

  /** Spring's own handling of a transaction, around no database. */
  private static final class NoDatabase extends AbstractReactiveTransactionManager {
    @Override
    protected Object doGetTransaction(TransactionSynchronizationManager all) {
      return new Object();
    }

    @Override
    protected Mono<Void> doBegin(
        TransactionSynchronizationManager all, Object own, TransactionDefinition definition) {
      return Mono.empty();
    }

    @Override
    protected Mono<Void> doCommit(
        TransactionSynchronizationManager all, GenericReactiveTransaction status) {
      return Mono.empty();
    }

    @Override
    protected Mono<Void> doRollback(
        TransactionSynchronizationManager all, GenericReactiveTransaction status) {
      return Mono.empty();
    }
  }
}

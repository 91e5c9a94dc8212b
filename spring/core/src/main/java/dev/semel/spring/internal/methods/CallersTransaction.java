package dev.semel.spring.internal.methods;

import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Result;
import dev.semel.internal.run.CurrentAttempt;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.RunEnds;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;

/**
 * Ends a run that is called inside a reactive transaction. Its writes may be part of that, so it is
 * not done until the commit, and a rollback leaves its outcome unknown.
 */
final class CallersTransaction implements RunEnds, TransactionSynchronization {
  private final CompletableFuture<Boolean> committed = new CompletableFuture<>();
  private final RunEnds ends;
  private volatile CompletionStage<Boolean> recorded = CompletableFuture.completedStage(false);

  private CallersTransaction(RunEnds ends) {
    this.ends = ends;
  }

  /** The given ends, unless the subscriber is in a transaction. */
  static Mono<RunEnds> ends(RunEnds plain) {
    return TransactionSynchronizationManager.forCurrentTransaction()
        .onErrorComplete(NoTransactionException.class)
        .filter(
            transaction ->
                transaction.isActualTransactionActive() && transaction.isSynchronizationActive())
        .<RunEnds>map(
            transaction -> {
              var waiting = new CallersTransaction(plain);
              transaction.registerSynchronization(waiting);
              return waiting;
            })
        .defaultIfEmpty(plain);
  }

  @Override
  public Mono<Void> afterCompletion(int status) {
    return Mono.defer(
        () -> {
          committed.complete(status == STATUS_COMMITTED);
          return Mono.fromFuture(recorded.toCompletableFuture(), true).then();
        });
  }

  @Override
  public CompletionStage<Boolean> complete(Run run, Result result) {
    var attempt = (CurrentAttempt) run.attempt();
    if (attempt.isReleased() || attempt.isDeclaredUnknown()) {
      return ends.complete(run, result);
    }
    recorded =
        committed.thenCompose(
            kept -> kept ? ends.complete(run, result) : ends.abandon(run, Loss.ROLLED_BACK));
    return CompletableFuture.completedStage(false);
  }

  @Override
  public CompletionStage<Boolean> completeInDoubt(Run run, Result result) {
    return ends.completeInDoubt(run, result);
  }

  @Override
  public CompletionStage<Boolean> release(Run run) {
    return ends.release(run);
  }

  @Override
  public CompletionStage<Boolean> abandon(Run run, Loss loss) {
    return ends.abandon(run, loss);
  }
}

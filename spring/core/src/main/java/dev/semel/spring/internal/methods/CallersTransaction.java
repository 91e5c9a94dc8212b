package dev.semel.spring.internal.methods;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.internal.operations.CallersCommit;
import dev.semel.internal.record.Result;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;

/** The reactive transaction within which an operation is called. */
final class CallersTransaction implements CallersCommit, TransactionSynchronization {
  private final CompletableFuture<Boolean> committed = new CompletableFuture<>();
  private volatile CompletableFuture<?> recorded = completedFuture(false);

  private CallersTransaction() {}

  /** That of the subscriber, or {@link CallersCommit#NONE}. */
  static Mono<CallersCommit> find() {
    return TransactionSynchronizationManager.forCurrentTransaction()
        .onErrorComplete(NoTransactionException.class)
        .filter(
            transaction ->
                transaction.isActualTransactionActive() && transaction.isSynchronizationActive())
        .<CallersCommit>map(
            transaction -> {
              var waiting = new CallersTransaction();
              transaction.registerSynchronization(waiting);
              return waiting;
            })
        .defaultIfEmpty(CallersCommit.NONE);
  }

  /** The transaction may be over already, if its subscriber has cancelled. */
  @Override
  public boolean precedes(Result result, Function<Boolean, CompletableFuture<?>> end) {
    recorded = committed.thenCompose(kept -> end.apply(kept).thenApply(ended -> true));
    return true;
  }

  @Override
  public Mono<Void> afterCompletion(int status) {
    return Mono.defer(
        () -> {
          committed.complete(status == STATUS_COMMITTED);
          return Mono.fromFuture(recorded, true).then();
        });
  }
}

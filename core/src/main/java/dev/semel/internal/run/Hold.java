package dev.semel.internal.run;

import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Result;
import java.util.concurrent.CompletableFuture;

/**
 * What keeps a key for a run: a lease, or a transaction. It carries out a {@link Fate}, and decides
 * nothing. Only the first end counts. Each stage says whether the store has confirmed that end.
 */
sealed interface Hold permits LeaseHold, TransactionHold {
  CurrentAttempt attempt();

  /** How the run's caller waits. */
  Scheduler scheduler();

  /** The listeners have heard that this runs, and so must hear of its end. */
  void announce();

  /** The time until {@code max-run}; negative once it has passed. */
  long nanosLeft();

  /** A redirect's record lets the request that follows it pass: see {@link Move#FOLLOW}. */
  CompletableFuture<Boolean> store(Result result, boolean isRedirect);

  CompletableFuture<Boolean> storeInDoubt(Result result);

  CompletableFuture<Boolean> free();

  CompletableFuture<Boolean> doubt(Loss loss);
}

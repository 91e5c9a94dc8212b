package dev.semel.spring.internal.methods;

import dev.semel.Outcome;
import dev.semel.RecordStatus;
import dev.semel.internal.Threads;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.operations.GuardedOperation;
import dev.semel.internal.run.RunScope;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Keeps a listener's message from being dropped when its call does not run. Brokers' default error
 * handlers try a message a few times with no pause, and then drop it, with the rest of its batch.
 * So a call whose message must come again waits and asks again, and throws nothing.
 */
record MessageCalls(
    GuardedOperation<Object> operation, boolean returnsNothing, ApplicationContext context) {
  private static final Logger log = LoggerFactory.getLogger(MessageCalls.class);
  private static final Duration POLL = Duration.ofMillis(250);

  /** The wait where only a new delivery can help. It keeps the deliveries from being used up. */
  private static final Duration BRIEFLY = Duration.ofSeconds(3);

  /**
   * The outcome that the listener gets in the end.
   *
   * @param hasRun whether a call has entered the method, after which none may follow
   */
  Outcome<Object> settle(
      ListenerThread listener,
      String key,
      Outcome<Object> first,
      Callable<Outcome<Object>> again,
      BooleanSupplier hasRun)
      throws Exception {
    // Within a run, the exception leaves that run in doubt, and the batch then deals with that.
    boolean guardsBatch = listener.isBatch() && RunScope.current() == null;
    long start = System.nanoTime();
    boolean logged = false;
    boolean wasUnlisted = false;
    for (Outcome<Object> outcome = first; ; outcome = again.call()) {
      if (hasRun.getAsBoolean()) {
        return outcome;
      }
      boolean inDoubt = guardsBatch && outcome instanceof Outcome.Unknown;
      boolean holdsUpBatch = inDoubt && isListed(key);
      if (inDoubt && !holdsUpBatch && !wasUnlisted) {
        // An operator may have settled it this very moment.
        wasUnlisted = true;
        continue;
      }
      if (returnsNothing
          && (holdsUpBatch || (guardsBatch && outcome instanceof Outcome.KeyReused))) {
        report(outcome, key, "its batch goes on without it");
        // With this outcome, a method that returns nothing just returns.
        return new Outcome.NotStored<>();
      }
      if (holdsUpBatch && !logged) {
        logged = true;
        report(outcome, key, "its batch waits until an operator has settled it");
      }
      if (!(holdsUpBatch || mayPass(outcome)) || !pause(start, patienceWith(outcome))) {
        return outcome;
      }
    }
  }

  private static boolean mayPass(Outcome<Object> outcome) {
    return outcome instanceof Outcome.InProgress || outcome instanceof Outcome.StoreUnavailable;
  }

  /** Null for no limit. */
  private @Nullable Duration patienceWith(Outcome<Object> outcome) {
    boolean inTransaction = context.getBean(Engine.class).transactions().isActive();
    // The claim uses the caller's connection, which stays broken until its transaction ends.
    boolean lostConnection =
        outcome instanceof Outcome.StoreUnavailable
            && inTransaction
            && operation.policy().transactional();
    if (lostConnection
        || (context instanceof ConfigurableApplicationContext closable && closable.isClosed())) {
      return BRIEFLY;
    }
    // The other run may be waiting for one that this thread holds.
    return outcome instanceof Outcome.InProgress && (inTransaction || RunScope.current() != null)
        ? operation.policy().lease().multipliedBy(3)
        : null;
  }

  private static boolean pause(long start, @Nullable Duration patience) {
    return Threads.pause(
        POLL.toNanos(),
        patience == null ? System.nanoTime() + BRIEFLY.toNanos() : start + patience.toNanos());
  }

  /** If the store fails here, the batch comes again and then waits for it. */
  private boolean isListed(String key) {
    return operation.find(key).flatMap(RecordStatus::cause).isPresent();
  }

  private void report(Outcome<Object> outcome, String key, String consequence) {
    log.error(
        "A message for '{}' {}, so {}: reference {}",
        operation.name(),
        outcome instanceof Outcome.Unknown
            ? "is in doubt and listed"
            : "has a key that was used with another payload",
        consequence,
        operation.records().reference(key));
  }
}

package dev.semel.spring.internal.methods;

import dev.semel.Outcome;
import dev.semel.RecordStatus;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.operations.GuardedOperation;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Loss;
import dev.semel.internal.transaction.SqlStates;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Keeps a listener's message from being dropped when its call has no result. Brokers' default error
 * handlers try a message a few times with no pause, and then drop it, with the rest of its batch.
 * So a call whose message must come again waits and asks again, and throws nothing.
 */
final class MessageCall {
  static final Duration POLL = Duration.ofMillis(250);

  /** The wait where only a new delivery can help. It keeps the deliveries from being used up. */
  private static final Duration BRIEFLY = Duration.ofSeconds(3);

  private static final Logger log = LoggerFactory.getLogger(MessageCall.class);

  private final GuardedOperation<Object> operation;
  private final boolean returnsNothing;
  private final ApplicationContext context;
  private final Engine engine;
  private final Caller caller;
  private final Supplier<String> key;
  private final Supplier<Fingerprint> payload;
  private final long start;

  private boolean logged;
  private boolean wasUnlisted;

  /** Where a listener's call is made from. */
  record Caller(ListenerThread listener, boolean inRun, boolean inTransaction) {
    /** Within a run, an exception leaves that run in doubt, and the batch then deals with that. */
    boolean guardsBatch() {
      return listener.isBatch() && !inRun;
    }
  }

  MessageCall(
      GuardedOperation<Object> operation,
      boolean returnsNothing,
      ApplicationContext context,
      Caller caller,
      Supplier<String> key,
      Supplier<Fingerprint> payload) {
    this.operation = operation;
    this.returnsNothing = returnsNothing;
    this.context = context;
    this.caller = caller;
    this.key = key;
    this.payload = payload;
    engine = context.getBean(Engine.class);
    start = engine.clock().nanos();
  }

  /**
   * Waits on this thread for the outcome that the listener gets in the end.
   *
   * @param hasRun whether a call has entered the method, after which none may follow
   */
  Outcome<Object> await(
      Outcome<Object> first, Callable<Outcome<Object>> again, BooleanSupplier hasRun)
      throws Exception {
    Outcome<Object> outcome = first;
    while (!hasRun.getAsBoolean()) {
      Outcome<Object> last = settle(outcome);
      if (last != null) {
        return last;
      }
      if (!pause()) {
        break;
      }
      outcome = again.call();
    }
    return outcome;
  }

  /**
   * What the listener gets for a call that has not run. Null if it must ask again after {@link
   * #POLL}. It may block while it asks the store.
   */
  @Nullable Outcome<Object> settle(Outcome<Object> given) {
    Outcome<Object> outcome = caller.guardsBatch() ? listed(given) : given;
    if (outcome == null) {
      return null;
    }
    boolean holdsUpBatch = caller.guardsBatch() && outcome instanceof Outcome.Unknown;
    if (holdsUpBatch && !logged) {
      logged = true;
      report((Outcome.Unknown<?>) outcome);
    }
    if (holdsUpBatch && returnsNothing) {
      // With this outcome, a method that returns nothing just returns.
      return new Outcome.NotStored<>();
    }
    if (!holdsUpBatch && !mayPass(outcome)) {
      return outcome;
    }
    // The claim uses the caller's connection, which stays broken until its transaction ends.
    boolean lostConnection =
        given instanceof Outcome.StoreUnavailable
            && caller.inTransaction()
            && operation.policy().transactional();
    if (lostConnection && hasWaited(BRIEFLY)) {
      awaitWritableStore();
      return outcome;
    }
    // The other run may be waiting for one that this thread holds.
    boolean mayHoldItUp =
        outcome instanceof Outcome.InProgress && (caller.inTransaction() || caller.inRun());
    return mustGiveUp(mayHoldItUp) ? outcome : null;
  }

  /**
   * Precedes the failure of a transactional call, which leaves no record. If the database takes no
   * writes, each new delivery would fail too. The method is not simply called again, as it may have
   * changed its arguments, and its caller's transaction may be lost.
   */
  void awaitWritableStore() {
    while (true) {
      try {
        engine.tryWrite();
        return;
      } catch (StoreException e) {
        // Unless the database has said no, the write may need this thread's connection or locks.
        if (mustGiveUp(caller.inTransaction() && !SqlStates.isWriteRefused(e)) || !pause()) {
          return;
        }
      }
    }
  }

  /**
   * The one rule of a batch: a message that no wait can give its result is listed, and is {@code
   * Unknown} until an operator has settled it. Null if it is too early to say.
   */
  private @Nullable Outcome<Object> listed(Outcome<Object> outcome) {
    if (outcome instanceof Outcome.KeyReused) {
      return operation.setAside(key.get(), payload.get(), Loss.KEY_REUSED);
    }
    if (outcome instanceof Outcome.Unknown) {
      try {
        if (operation.find(key.get()).flatMap(RecordStatus::cause).isPresent()) {
          return outcome;
        }
      } catch (StoreException e) {
        if (e.kind() != StoreException.Kind.UNREADABLE) {
          return new Outcome.StoreUnavailable<>(POLL);
        }
      }
      if (!wasUnlisted) {
        // An operator may have settled it this very moment.
        wasUnlisted = true;
        return null;
      }
    } else if (returnsNothing || !(outcome instanceof Outcome.NotStored)) {
      return outcome;
    }
    return operation.setAside(key.get(), payload.get(), Loss.NO_RESULT);
  }

  private static boolean mayPass(Outcome<Object> outcome) {
    return outcome instanceof Outcome.InProgress || outcome instanceof Outcome.StoreUnavailable;
  }

  private boolean mustGiveUp(boolean mayWaitForItself) {
    boolean closing =
        context instanceof ConfigurableApplicationContext closable && closable.isClosed();
    return (closing && hasWaited(BRIEFLY))
        || (mayWaitForItself && hasWaited(operation.policy().lease().multipliedBy(3)));
  }

  private boolean hasWaited(Duration time) {
    return engine.clock().nanos() - start >= time.toNanos();
  }

  /** False if the thread is interrupted. */
  private static boolean pause() {
    LockSupport.parkNanos(POLL.toNanos());
    return !Thread.currentThread().isInterrupted();
  }

  private void report(Outcome.Unknown<?> listed) {
    String ofKey = operation.records().reference(key.get());
    log.error(
        "A message for '{}' cannot run and is listed, so its batch {}: reference {}{}",
        operation.name(),
        returnsNothing ? "goes on without it" : "waits until an operator has settled it",
        listed.reference(),
        ofKey.equals(listed.reference()) ? "" : ". The earlier run under its key is " + ofKey);
  }
}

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
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.function.SingletonSupplier;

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
  private final Supplier<Fingerprint> arguments;
  private final long start;

  /** Two to three leases, so that of two calls that wait for each other one gives way first. */
  private final Duration patience;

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
      Supplier<Fingerprint> payload,
      Supplier<Fingerprint> arguments) {
    this.operation = operation;
    this.returnsNothing = returnsNothing;
    this.context = context;
    this.caller = caller;
    this.key = key;
    this.payload = payload;
    this.arguments = SingletonSupplier.of(arguments);
    patience =
        operation
            .policy()
            .lease()
            .multipliedBy(ThreadLocalRandom.current().nextInt(200, 300))
            .dividedBy(100);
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
    Outcome<Object> outcome = caller.inRun() ? given : listed(given);
    if (outcome instanceof Outcome.Unknown<?> entry && !caller.inRun()) {
      String ofKey = operation.records().reference(key.get());
      report(
          entry,
          ofKey.equals(entry.reference()) ? "" : ". The earlier run under its key is " + ofKey);
    }
    return outcome == null ? null : conclude(given, outcome);
  }

  /** Waits on this thread for what the listener gets in place of a refusal, or throws that. */
  <E extends Exception> Outcome<Object> awaitInPlaceOf(E refusal, OwnRefusal kind) throws E {
    do {
      Outcome<Object> last = settleInPlaceOf(refusal, kind);
      if (last != null) {
        return last;
      }
    } while (pause());
    throw refusal;
  }

  /**
   * As {@link #settle}. A message that is at fault is listed. If it is the code, the listener stops
   * until a deploy has mended it. Within a run, that run deals with either.
   */
  <E extends Exception> @Nullable Outcome<Object> settleInPlaceOf(E refusal, OwnRefusal kind)
      throws E {
    if (caller.inRun()) {
      throw refusal;
    }
    if (kind == OwnRefusal.OF_MESSAGE) {
      Outcome<Object> outcome = operation.setAside("", arguments.get(), Loss.NO_KEY);
      if (outcome instanceof Outcome.Unknown<?> entry) {
        report(entry, ". " + refusal.getMessage());
        if (!caller.guardsBatch()) {
          throw refusal;
        }
      }
      return conclude(outcome, outcome);
    }
    if (!logged) {
      logged = true;
      log.error(
          "The listener of '{}' holds its message until the node stops, as its error handler would"
              + " drop it. Mend the cause, and deploy.",
          operation.name(),
          refusal);
    }
    if (mustGiveUp(false)) {
      throw refusal;
    }
    return null;
  }

  /**
   * @param outcome the same as the given one, unless the message has been set aside
   */
  private @Nullable Outcome<Object> conclude(Outcome<Object> given, Outcome<Object> outcome) {
    if (outcome instanceof Outcome.Unknown && !caller.guardsBatch()) {
      return given;
    }
    boolean holdsUpBatch = outcome instanceof Outcome.Unknown;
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
   * A message that no wait can give its result is listed, and is {@code Unknown} until an operator
   * has settled it. Null if it is too early to say.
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
    return (closing && hasWaited(BRIEFLY)) || (mayWaitForItself && hasWaited(patience));
  }

  private boolean hasWaited(Duration time) {
    return engine.clock().nanos() - start >= time.toNanos();
  }

  /** False if the thread is interrupted. */
  private static boolean pause() {
    LockSupport.parkNanos(POLL.toNanos());
    return !Thread.currentThread().isInterrupted();
  }

  private void report(Outcome.Unknown<?> listed, String more) {
    if (logged) {
      return;
    }
    logged = true;
    log.error(
        "A message for '{}' cannot run and is listed{}: reference {}{}",
        operation.name(),
        !caller.guardsBatch()
            ? ""
            : returnsNothing
                ? ", so its batch goes on without it"
                : ", so its batch waits until an operator has resolved it",
        listed.reference(),
        more);
  }
}

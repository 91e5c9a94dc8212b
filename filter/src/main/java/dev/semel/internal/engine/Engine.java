package dev.semel.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.Decision;
import dev.semel.Listener;
import dev.semel.internal.InHeap;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.transaction.TransactionalStore;
import dev.semel.internal.transaction.Transactions;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Admits calls to one store, from start-up to shutdown. */
public final class Engine implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Engine.class);

  /** Each waiter holds a request thread. This is half of Tomcat's and Jetty's default pool. */
  private static final int MAX_WAITERS = 100;

  private static final long MAX_BACKLOG_BYTES = 64 << 20;
  private static final long FIRST_POLL = MILLISECONDS.toNanos(5);
  private static final long LONGEST_POLL = MILLISECONDS.toNanos(100);

  /** A first connection also loads classes and shakes hands, which store-timeout is not for. */
  private static final Duration FIRST_CONTACT = Duration.ofSeconds(8);

  private final RareLog unguarded = new RareLog(log);
  private final Semaphore waiters = new Semaphore(MAX_WAITERS);
  private final AtomicInteger deciding = new AtomicInteger();
  private final AtomicBoolean closing = new AtomicBoolean();
  private final @Nullable Store ownStore;
  private final Duration shutdownWait;
  private final Parts parts;
  private final Operator operator;
  private final String namespace;
  private final Transactions transactions;
  private final @Nullable TransactionalClaims transactionalClaims;
  private volatile @Nullable Supervisor supervisor;

  /**
   * Starts even if the store is down, but not if it is misconfigured.
   *
   * @param given the application's store, which stays open; null to open the configured one
   */
  public Engine(Config config, @Nullable Store given, @Nullable Listener listener) {
    this(config, given, listener == null ? List.of() : List.of(listener), Transactions.JDBC);
  }

  public Engine(
      Config config, @Nullable Store given, List<Listener> listeners, Transactions transactions) {
    this.transactions = transactions;
    namespace = config.get(Settings.NAMESPACE);
    Store store = given != null ? given : Stores.open(config);
    ownStore = given != null ? null : store;
    shutdownWait = config.get(Settings.SHUTDOWN_WAIT);
    var events = new Events(listeners);
    var calls = new StoreCalls(store, config.get(Settings.STORE_TIMEOUT), events);
    var upkeep = new Upkeep(calls::expire);
    var backlog =
        new Backlog(
            calls, upkeep, Math.min(Runtime.getRuntime().maxMemory() / 16, MAX_BACKLOG_BYTES));
    parts =
        new Parts(
            calls,
            new EntryCodec(config.get(Settings.ENCRYPTION_KEYS), store instanceof InHeap),
            upkeep,
            backlog,
            events,
            new Owners());
    operator = new Operator(parts, namespace, config.get(Settings.LEASE));
    TransactionalStore transactional = TransactionalStore.of(store);
    transactionalClaims =
        transactional == null ? null : new TransactionalClaims(parts, transactional, transactions);
    makeFirstContact(Keys.nobody(namespace));
    upkeep.start();
    log.info("Records are kept in {}, under the namespace '{}'", store, namespace);
  }

  /** Throws {@link SettingException} if this engine cannot keep a policy. */
  public void check(Policy policy) {
    if (policy.transactional()) {
      transactionalClaims().check();
    }
  }

  /** Decides a call. With an inquiry, a lost run is looked into before the call is refused. */
  public Verdict begin(Call call, @Nullable Inquiry inquiry) {
    deciding.incrementAndGet();
    try {
      Verdict verdict =
          closing.get() ? new Verdict.Refuse(Decision.STORE_UNAVAILABLE) : decide(call, inquiry);
      if (verdict instanceof Verdict.Proceed proceed && proceed.run() instanceof LeasedRun run) {
        run.announce();
      }
      report(verdict.decision(), call.route(), call.id().reference());
      return verdict;
    } finally {
      deciding.decrementAndGet();
    }
  }

  /** Tells the listener of a decision, also of one that was made without the store. */
  public void report(Decision decision, String route, @Nullable String reference) {
    parts.events().tell(listener -> listener.decided(decision, route, reference));
  }

  public Operator operator() {
    return operator;
  }

  /** Throws {@link StoreException} unless the store answers. */
  public void ping() {
    var unused = parts.store().await(StoreCalls.CHECK, store -> store.find(Keys.nobody(namespace)));
  }

  public String namespace() {
    return namespace;
  }

  public Transactions transactions() {
    return transactions;
  }

  public void supervise(Supervisor supervisor) {
    this.supervisor = supervisor;
  }

  /** Waits up to {@code shutdown-wait} for the runs under way to be recorded. */
  public void drain() {
    long deadline = System.nanoTime() + shutdownWait.toNanos();
    while (unrecorded() > 0 && pause(FIRST_POLL, deadline)) {
      log.trace("Waiting for runs to be recorded");
    }
    if (unrecorded() > 0) {
      log.warn(
          "shutdown-wait is over with {} runs not recorded. Their retries may get outcome-unknown.",
          unrecorded());
    }
  }

  /** Refuses new calls, lets the rest finish, and stops. */
  @Override
  public void close() {
    if (!closing.getAndSet(true)) {
      drain();
      stop();
    }
  }

  /** Stops at once. */
  public void stop() {
    closing.set(true);
    parts.upkeep().stop();
    closeStore();
  }

  private int unrecorded() {
    return deciding.get()
        + parts.upkeep().size()
        + (transactionalClaims == null ? 0 : transactionalClaims.size());
  }

  private Verdict claim(Call call, @Nullable Inquiry inquiry) {
    return call.policy().transactional()
        ? transactionalClaims().make(call)
        : new Claim(parts, call, inquiry).make();
  }

  private TransactionalClaims transactionalClaims() {
    if (transactionalClaims == null) {
      throw new SettingException(
          "'transactional' needs the PostgreSQL store. Set 'store' to a jdbc:postgresql:// URL, or"
              + " in Spring to 'datasource'.");
    }
    return transactionalClaims;
  }

  private Verdict decide(Call call, @Nullable Inquiry inquiry) {
    Supervisor watching = supervisor;
    Decision forced = watching == null ? null : watching.decide(call);
    if (forced != null) {
      return new Verdict.Refuse(forced);
    }
    Verdict verdict;
    try {
      verdict = claim(call, inquiry);
    } catch (StoreException e) {
      if (!call.policy().passWhenStoreDown()) {
        return new Verdict.Refuse(Decision.STORE_UNAVAILABLE);
      }
      unguarded.warn(
          () ->
              "Running a request on "
                  + call.route()
                  + " unguarded, as store-down is 'pass': "
                  + e.getMessage());
      return new Verdict.Unguarded(
          new CurrentAttempt(call, call.hashed() ? parts.owners().next() : 0, false, null));
    }
    boolean waits = verdict.decision() == Decision.IN_PROGRESS && !call.policy().maxWait().isZero();
    return waits && waiters.tryAcquire() ? awaitOwner(call, inquiry, verdict) : verdict;
  }

  /** Claims again and again, so that a waiter runs if the owner frees the key. */
  private Verdict awaitOwner(Call call, @Nullable Inquiry inquiry, Verdict inProgress) {
    long deadline = System.nanoTime() + call.policy().maxWait().toNanos();
    try {
      for (long poll = FIRST_POLL;
          pause(poll, deadline) && !closing.get();
          poll = Math.min(poll * 2, LONGEST_POLL)) {
        Verdict verdict = claim(call, inquiry);
        if (verdict.decision() != Decision.IN_PROGRESS) {
          return verdict;
        }
      }
      return inProgress;
    } catch (StoreException e) {
      // The key is known to be taken, so even store-down=pass must not run it.
      return inProgress;
    } finally {
      waiters.release();
    }
  }

  /** False if there is no time left to pause in, or the thread is interrupted. */
  private static boolean pause(long nanos, long deadline) {
    long left = deadline - System.nanoTime();
    LockSupport.parkNanos(Math.min(nanos, left));
    return left > 0 && !Thread.currentThread().isInterrupted();
  }

  private void makeFirstContact(RecordId nobody) {
    try {
      parts.store().await(StoreCalls.CHECK, store -> store.find(nobody), FIRST_CONTACT);
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.MISCONFIGURED) {
        closeStore();
        throw new SettingException("Cannot use the store: " + e.getMessage(), e);
      }
      log.warn(
          "Starting without the store, which is tried again on each request: {}", e.getMessage());
    }
  }

  private void closeStore() {
    if (ownStore != null) {
      ownStore.close();
    }
  }
}

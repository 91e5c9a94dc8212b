package dev.semel.internal.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.Attempt;
import dev.semel.Decision;
import dev.semel.Listener;
import dev.semel.internal.InHeap;
import dev.semel.internal.NodeClock;
import dev.semel.internal.Threads;
import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Events;
import dev.semel.internal.delivery.Owners;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.delivery.StoreCalls;
import dev.semel.internal.delivery.Ticker;
import dev.semel.internal.json.Mappers;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.EntryCodec;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Keys;
import dev.semel.internal.recovery.Operator;
import dev.semel.internal.recovery.Resumer;
import dev.semel.internal.recovery.Sweeper;
import dev.semel.internal.run.Admission;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.CallInterceptor;
import dev.semel.internal.run.Doubts;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.Extensions;
import dev.semel.internal.run.Inquiry;
import dev.semel.internal.run.Interruption;
import dev.semel.internal.run.NamespaceOwner;
import dev.semel.internal.run.Pointers;
import dev.semel.internal.run.Policy;
import dev.semel.internal.run.ResumableRuns;
import dev.semel.internal.run.RunProgress;
import dev.semel.internal.run.Tracing;
import dev.semel.internal.run.TransactionalClaims;
import dev.semel.internal.run.Verdict;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.steps.Journals;
import dev.semel.internal.transaction.Transactions;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.TransactionalStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides calls against one store, from start-up to shutdown. A method that takes a {@link
 * Scheduler} waits as that does, and the others block.
 */
public final class Engine implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Engine.class);

  private static final long MAX_BACKLOG_BYTES = 64 << 20;
  private static final long DRAIN_POLL = MILLISECONDS.toNanos(5);
  private static final Duration TRIAL_KEPT = Duration.ofSeconds(1);

  private final @Nullable Store ownStore;
  private final Duration shutdownWait;
  private final EngineContext context;
  private final Operator operator;
  private final String namespace;
  private final Transactions transactions;
  private final Admission admission;
  private final Resumer resumer;
  private final Sweeper sweeper;
  private final boolean hasOwnNamespace;
  private final boolean mayBeShared;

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
    // This refuses a setting that nothing may inherit.
    var unused = Policy.of(config);
    this.transactions = transactions;
    namespace = config.get(Settings.NAMESPACE);
    Store store = given != null ? given : Stores.open(config);
    ownStore = given != null ? null : store;
    hasOwnNamespace = config.isSet(Settings.NAMESPACE);
    mayBeShared = namespace.equals(Settings.NAMESPACE.initial()) && !(store instanceof InHeap);
    shutdownWait = config.get(Settings.SHUTDOWN_WAIT);
    var events = new Events(listeners);
    var calls = new StoreCalls(store, config.get(Settings.STORE_TIMEOUT), events);
    var ticker = new Ticker(calls::expire);
    var backlog =
        new Backlog(
            calls, ticker, Math.min(Runtime.getRuntime().maxMemory() / 16, MAX_BACKLOG_BYTES));
    TransactionalStore transactional = store.transactional().orElse(null);
    context =
        new EngineContext(
            calls,
            transactional,
            transactions,
            new EntryCodec(config.get(Settings.ENCRYPTION_KEYS), store instanceof InHeap),
            ticker,
            backlog,
            events,
            new Doubts(events),
            new ResumableRuns(),
            new Extensions(),
            new Owners());
    resumer = new Resumer(context);
    sweeper = new Sweeper(context, store, resumer, namespace, config.get(Settings.SWEEP_INTERVAL));
    operator = new Operator(context, namespace, sweeper::wake);
    admission =
        new Admission(
            context,
            transactional == null
                ? null
                : new TransactionalClaims(context, transactional, transactions));
    writeStepsWith(Mappers.of(null, List.of()));
    listeners.stream()
        .filter(Tracing.Source.class::isInstance)
        .forEach(listener -> trace(((Tracing.Source) listener).tracing()));
    makeFirstContact();
    ticker.start();
    log.info("Records are kept in {}, under the namespace '{}'", store, namespace);
    sweeper.start();
  }

  /** Opens the store that the {@code store} setting names, for a caller that will close it. */
  public static Store openStore(Config config) {
    return Stores.open(config);
  }

  /**
   * Says which application this is, if the front end can tell. Throws {@link SettingException} if
   * another one has the default namespace. If the store is down, the first call that reaches it
   * finds that out.
   */
  public void serve(String application) {
    if (application.isBlank() || !mayBeShared) {
      return;
    }
    var owner = NamespaceOwner.of(context, namespace, application.strip(), hasOwnNamespace);
    context.extensions().namespaceOwner = owner;
    try {
      var unused = Stages.result(owner.verify(Scheduler.BLOCKING));
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.MISCONFIGURED) {
        stop();
        throw new SettingException("Cannot use the store: " + e.getMessage(), e);
      }
    }
  }

  /** Throws {@link SettingException} if this engine cannot keep a policy. */
  public void check(Policy policy) {
    admission.check(policy);
  }

  /** Throws {@link SettingException} if the store is known to take no result of that many bytes. */
  public void requireRoomFor(long bytes) {
    TransactionalStore database = context.database();
    try {
      if (database != null) {
        database.requireRoomFor(bytes);
      }
    } catch (StoreException e) {
      throw new SettingException("Cannot use the store: " + e.getMessage(), e);
    }
  }

  /** Follows a call's alias. If the store fails, the alias stays, and {@link #begin} says so. */
  public Call resolve(Call call) {
    return call.sender().alias() == null ? call : Stages.result(resolve(Scheduler.BLOCKING, call));
  }

  public CompletableFuture<Call> resolve(Scheduler scheduler, Call call) {
    RecordId alias = call.sender().alias();
    return alias == null
        ? completedFuture(call)
        : Stages.onStoreFailure(
            Stages.start(() -> new Pointers(context).followAlias(scheduler, call, alias)),
            e -> completedFuture(call));
  }

  /** Decides a transactional call if it is a duplicate, and else gives null. It claims nothing. */
  public @Nullable Verdict peek(Call call) {
    Verdict verdict = admission.peek(call);
    if (verdict != null) {
      report(verdict.decision(), call.route(), verdict.referenceOf(call));
    }
    return verdict;
  }

  /** What is known of a call's attempt before it is claimed. */
  public Attempt unclaimed(Call call) {
    return admission.unclaimed(call);
  }

  /** Decides a call. With an inquiry, a lost run is looked into before the call is refused. */
  public Verdict begin(Call call, @Nullable Inquiry inquiry) {
    return Stages.result(
        begin(Scheduler.BLOCKING, call.traced(context.extensions().tracing.traceId()), inquiry));
  }

  /** The caller must not drop the stage: the run in it holds its key until it is ended. */
  public CompletableFuture<Verdict> begin(
      Scheduler scheduler, Call call, @Nullable Inquiry inquiry) {
    if (call.policy().transactional() && !scheduler.holdsThread()) {
      return failedFuture(
          new SettingException(
              "'transactional' keeps a thread for its JDBC transaction, and so cannot be used on an"
                  + " event loop"));
    }
    return admission
        .decide(scheduler, call, inquiry)
        .thenApply(verdict -> announce(call, verdict.orElseThrow()));
  }

  private Verdict announce(Call call, Verdict verdict) {
    if (verdict instanceof Verdict.Proceed proceed) {
      proceed.run().announce();
    }
    report(verdict.decision(), call.route(), verdict.referenceOf(call));
    return verdict;
  }

  /** Tells the listener of a decision, also of one that was made without the store. */
  public void report(Decision decision, String route, @Nullable String reference) {
    context.events().tell(listener -> listener.decided(decision, route, reference));
  }

  public Operator operator() {
    return operator;
  }

  /** Throws {@link StoreException} unless the store answers, and has all that it needs. */
  public void ping() {
    context.store().check(namespace, context.store().timeout());
  }

  /** Throws {@link StoreException} unless the store takes a record, which soon expires. */
  public void tryWrite() {
    String unique = Long.toString(context.owners().next());
    Lease lease =
        context.newLease(
            Keys.id(namespace, List.of("trial"), List.of(unique)), TRIAL_KEPT, TRIAL_KEPT);
    byte[] data =
        context.codec().encode(lease.id(), new Entry(Fingerprint.ANY, 0, Entry.Finished.EMPTY));
    var unused = context.store().await("complete", store -> store.complete(lease, data));
  }

  public NodeClock clock() {
    return context.clock();
  }

  public String namespace() {
    return namespace;
  }

  public Transactions transactions() {
    return transactions;
  }

  public void intercept(CallInterceptor interceptor) {
    context.extensions().interceptor = interceptor;
  }

  public void trace(Tracing tracing) {
    context.extensions().tracing = tracing;
  }

  /** Gives runs their steps, whose results the application's mappers write. */
  public void writeStepsWith(Mappers mappers) {
    context.extensions().stepLogs = new Journals(context, mappers);
  }

  /**
   * Lets operators' results for an operation be checked. The check throws {@link
   * IllegalArgumentException}.
   */
  public void checkResultsOf(String operation, Consumer<byte[]> check) {
    context.extensions().resultChecks.put(operation, check);
  }

  public Resumer resumer() {
    return resumer;
  }

  /**
   * Logs a resumable run's exception that no caller will get, up to a rate. A busy store or
   * operation is no news.
   */
  public void logFailure(String route, Attempt attempt, Throwable failure) {
    Interruption why = RunProgress.of(attempt).interruption();
    if (why == null
        || (why.decision() != Decision.IN_PROGRESS
            && why.decision() != Decision.STORE_UNAVAILABLE)) {
      context.doubts().threw(route, attempt.reference(), failure);
    }
  }

  /**
   * Waits up to {@code shutdown-wait} for the runs under way to be recorded, and then hands those
   * that are resumable on to other nodes.
   */
  public void drain() {
    resumer.setPaused(true);
    awaitRuns(shutdownWait);
    if (context.resumable().handAllOn()) {
      awaitRuns(context.store().timeout());
    }
    if (admission.unrecorded() > 0) {
      log.warn(
          "shutdown-wait is over with {} runs not recorded. Their retries may get outcome-unknown.",
          admission.unrecorded());
    }
  }

  /** Refuses new calls, lets the rest finish, and stops. */
  @Override
  public void close() {
    if (admission.close()) {
      drain();
      stop();
    }
  }

  /** Stops at once. */
  public void stop() {
    admission.close();
    resumer.stop();
    sweeper.stop();
    context.ticker().stop();
    closeStore();
  }

  private void awaitRuns(Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    while (admission.unrecorded() + resumer.size() > 0 && Threads.pause(DRAIN_POLL, deadline)) {
      log.trace("Waiting for runs to be recorded");
    }
  }

  private void makeFirstContact() {
    try {
      context.store().check(namespace, Stores.FIRST_CONTACT);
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

package dev.semel.internal.operations;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.Attempt;
import dev.semel.Operation;
import dev.semel.OperationRecords;
import dev.semel.Outcome;
import dev.semel.RecordStatus;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.json.Payload;
import dev.semel.internal.json.ResultCodec;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Keys;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.RunInput;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.CallsHandler;
import dev.semel.internal.run.ExceptionClasses;
import dev.semel.internal.run.MisuseException;
import dev.semel.internal.run.Policy;
import dev.semel.internal.run.ResumePolicy;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.RunProgress;
import dev.semel.internal.run.RunScope;
import dev.semel.internal.run.Verdict;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.settings.Spelling;
import dev.semel.internal.steps.DirectSteps;
import dev.semel.store.RecordId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The way of a call: name its record, ask the engine, and act on the verdict. */
public final class GuardedOperation<T> implements Operation<T>, CallsHandler {
  private static final List<String> OWN_SETTINGS =
      List.of(
          "retention",
          "unsettled-retention",
          "lease",
          "max-run",
          "wait",
          "unknown-outcome",
          "store-down",
          "max-response",
          "ignore-fields",
          "transactional",
          "isolation",
          "fail-on",
          "max-resumes",
          "resume-pause");

  private final String name;
  private final Operations.Shared shared;
  private final @Nullable Engine engine;
  private final Config config;
  private final OperationResults<T> results;
  private final List<Class<? extends Throwable>> harmless;
  private final Policy policy;
  private final List<String> ignoredFields;
  private volatile boolean checked;

  GuardedOperation(
      String name,
      Operations.Shared shared,
      Config config,
      ResultCodec<T> codec,
      List<Class<? extends Throwable>> harmless) {
    this.name = name;
    this.shared = shared;
    engine = shared.engine();
    this.config = config;
    this.harmless = harmless;
    results =
        new OperationResults<>(name, codec, config.get(Settings.MAX_RESPONSE), shared.unreadable());
    policy = Policy.of(config);
    ignoredFields = config.get(Settings.IGNORE_FIELDS);
    if (policy.resume() != null && policy.resume().delegates()) {
      throw new SettingException(
          "'delegate' is for a request that calls an operation. The operation itself has"
              + " 'resume'.");
    }
    if (engine != null) {
      engine.check(policy);
      engine.checkResultsOf(name, results::requireResult);
      engine.requireRoomFor(config.get(Settings.MAX_RESPONSE));
    }
  }

  @Override
  public GuardedOperation<T> with(String setting, String value) {
    if (!OWN_SETTINGS.contains(setting.strip().toLowerCase(Locale.ROOT))) {
      throw new SettingException(
          "An operation has no setting '"
              + setting
              + "'. Did you mean '"
              + Spelling.nearest(setting, OWN_SETTINGS)
              + "'?");
    }
    Config changed = config.copy();
    changed.set(setting, value);
    return new GuardedOperation<>(name, shared, changed, results.codec(), harmless);
  }

  @Override
  public GuardedOperation<T> releasingOn(Class<? extends Throwable> type) {
    List<Class<? extends Throwable>> more = new ArrayList<>(harmless);
    more.add(requireNonNull(type));
    return new GuardedOperation<>(name, shared, config, results.codec(), more);
  }

  GuardedOperation<T> failingOn(Class<? extends Throwable> type) {
    List<String> more = new ArrayList<>(config.get(Settings.FAIL_ON));
    more.add(ExceptionClasses.nameOf(type));
    return with(Settings.FAIL_ON.name(), String.join(",", more));
  }

  @Override
  public <E extends Exception> Outcome<T> run(String key, Work<T, E> work) throws E {
    return guard(key, Fingerprint.ANY, work);
  }

  @Override
  public <E extends Exception> Outcome<T> run(String key, Object payload, Work<T, E> work)
      throws E {
    return guard(key, fingerprintOf(payload), work);
  }

  @Override
  public Optional<RecordStatus> find(String key) {
    return engine == null ? Optional.empty() : engine.operator().find(id(key).reference());
  }

  @Override
  public boolean resolve(String key, @Nullable T result) {
    return engine != null
        && engine.operator().resolve(id(key).reference(), results.ofOperator(result));
  }

  @Override
  public boolean forget(String key) {
    return engine != null && engine.operator().forget(id(key).reference(), false);
  }

  @Override
  public OperationRecords<T> records() {
    if (engine == null) {
      throw new IllegalStateException("Semel is not enabled, and so has no records");
    }
    return new RecordsOfOperation<>(engine.operator(), results, key -> id(key).reference());
  }

  public String name() {
    return name;
  }

  public Policy policy() {
    return policy;
  }

  /**
   * Throws {@link SettingException} for settings that do not go together. They come one at a time
   * and in any order, so this waits until they are all there.
   */
  public void checkSettings() {
    if (checked) {
      return;
    }
    if (!config.is(Settings.ISOLATION, shared.defaults().get(Settings.ISOLATION))
        && !config.is(Settings.ISOLATION, "default")
        && !policy.transactional()
        && policy.resume() == null) {
      throw new SettingException(
          "'isolation' on '" + name + "' has no effect unless 'transactional' is true.");
    }
    ResumePolicy.check("'" + name + "'", config);
    checked = true;
  }

  public Fingerprint fingerprintOf(Object payload) {
    return Payload.fingerprint(shared.mappers(), payload, ignoredFields);
  }

  /**
   * Names the record of a call, which is then an open step of the caller's run if it is resumable.
   */
  public OperationCall<T> prepare(
      String key, Fingerprint fingerprint, @Nullable RunInput input, @Nullable RunProgress caller) {
    checkSettings();
    RunProgress keyOwner = RunScope.ofDerivedKey(key);
    RunProgress known = caller != null ? caller : keyOwner;

    RecordId id = id(key);
    Fingerprint compared =
        keyOwner == null ? fingerprint : keyOwner.underDerivedKey(id.reference(), fingerprint);
    return callOf(Call.ofOperation(id, key, compared, name, policy, input, known), known);
  }

  OperationCall<T> callOf(Call call, @Nullable RunProgress caller) {
    return new OperationCall<>(call, results, harmless, caller);
  }

  Operations.Shared shared() {
    return shared;
  }

  /** Decides a call, and runs its work on this thread if it may. */
  Outcome<T> run(
      String key,
      Fingerprint fingerprint,
      @Nullable RunInput input,
      @Nullable RunProgress caller,
      Body<T> body)
      throws Exception {
    if (engine == null) {
      checkSettings();
      var unused = id(key);
      Attempt standIn = shared.standIn(key);
      try {
        return new Outcome.Done<>(body.run(standIn, null), false);
      } catch (Exception e) {
        var unusedResult = Stages.outcome(undoUnguarded(standIn, e));
        throw e;
      }
    }
    if (policy.resume() != null) {
      requireNoTransaction(caller);
    }
    OperationCall<T> call = prepare(key, fingerprint, input, caller);
    Verdict verdict = decide(engine, Stages.outcome(call.ready(Scheduler.BLOCKING)));
    if (verdict instanceof Verdict.Proceed proceed) {
      return perform(call, proceed.run(), body);
    } else if (verdict instanceof Verdict.Unguarded unguarded) {
      return new Outcome.Done<>(body.run(unguarded.attempt(), null), false);
    }
    return call.refused(verdict);
  }

  /**
   * Lists a call that its key's record can give no result, in a record of its own. That is {@code
   * Unknown} until an operator resolves it, and then has the operator's result.
   */
  public Outcome<T> setAside(String key, Fingerprint payload, Loss why) {
    RecordId id = Keys.ofSetAside(config.get(Settings.NAMESPACE), name, key, payload);
    Call call = Call.ofOperation(id, key, Fingerprint.ANY, name, policy.forListing(), null, null);
    Verdict verdict = requireNonNull(engine).begin(call, null);
    if (verdict instanceof Verdict.Proceed proceed) {
      return Stages.result(proceed.run().setAside(why))
          ? new Outcome.Unknown<>(id.reference())
          : new Outcome.StoreUnavailable<>(Duration.ZERO);
    }
    return callOf(call, null).outcomeOf(verdict);
  }

  /** With the guard off, a refusal still runs the undos. */
  public CompletableFuture<?> undoUnguarded(Attempt standIn, Throwable thrown) {
    return policy.resume() != null && policy.resume().endsRun(thrown)
        ? DirectSteps.undo(standIn.steps())
        : completedFuture(false);
  }

  /** An operation's work, which is also given its run if it has one. */
  interface Body<T> {
    @Nullable T run(Attempt attempt, @Nullable Run run) throws Exception;
  }

  Outcome<T> perform(OperationCall<T> call, Run run, Body<T> body) throws Exception {
    T value;
    try (var scope = RunScope.enter(run.attempt())) {
      value = body.run(run.attempt(), run);
      Exception refusal = run.attempt().refusal();
      if (refusal != null) {
        throw refusal;
      }
    } catch (Exception | Error e) {
      // A checked exception that commits does so by default, and may well stand for a failure.
      String objection =
          run.policy().transactional() && e instanceof RuntimeException
              ? run.transaction().objectionTo(e)
              : null;
      Optional<Outcome<T>> instead;
      // The undos run within this, and are part of the run too.
      try (var scope = RunScope.enter(run.attempt())) {
        instead = Stages.result(call.threw(run, e));
      }
      if (objection != null) {
        throw run.transaction().rollBack(objection, e);
      }
      if (instead.isPresent()) {
        return instead.get();
      }
      Exception refusal = call.refusalInPlaceOf(run, e);
      if (refusal != null) {
        throw refusal;
      }
      throw e;
    }
    CallersCommit commit =
        shared.uncommitted().commitOf(requireNonNull(engine).transactions(), call.call());
    return Stages.result(call.returned(run, value, commit));
  }

  /** Its steps commit one by one, and a node would finish them after the caller's rollback. */
  public void requireNoTransaction(@Nullable RunProgress caller) {
    if ((caller != null && caller.isInTransaction())
        || (engine != null && engine.transactions().isActive())) {
      throw new MisuseException(
          "'"
              + name
              + "' is resumable, and cannot be part of its caller's transaction. Call it outside"
              + " the transaction, or make the caller's writes a step of it.");
    }
  }

  private RecordId id(@Nullable String key) {
    if (key == null || key.isBlank()) {
      throw new IllegalArgumentException(
          "The key of '"
              + name
              + "' is "
              + (key == null ? "null" : "blank")
              + ". Give each piece of work a key of its own.");
    }
    return Keys.ofOperation(config.get(Settings.NAMESPACE), name, key);
  }

  @SuppressWarnings("unchecked") // It is the work's exception, or one like it from an earlier run.
  private <E extends Exception> Outcome<T> guard(
      String key, Fingerprint fingerprint, Work<T, E> work) throws E {
    try {
      return run(key, fingerprint, null, RunScope.current(), (attempt, run) -> work.run(attempt));
    } catch (Exception e) {
      throw (E) e;
    }
  }

  private Verdict decide(Engine engine, Call call) {
    Verdict known = shared.uncommitted().verdict(engine.transactions(), call);
    if (known == null) {
      return engine.begin(call, null);
    }
    engine.report(known.decision(), name, call.id().reference());
    return known;
  }
}

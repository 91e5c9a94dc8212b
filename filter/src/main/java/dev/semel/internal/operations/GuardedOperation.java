package dev.semel.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.RecordStatus;
import dev.semel.StandInAttempt;
import dev.semel.internal.engine.Call;
import dev.semel.internal.engine.CurrentAttempt;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.engine.Policy;
import dev.semel.internal.engine.Result;
import dev.semel.internal.engine.Run;
import dev.semel.internal.engine.Verdict;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Keys;
import dev.semel.internal.record.Loss;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.settings.Spelling;
import dev.semel.internal.transaction.Transactions;
import dev.semel.store.RecordId;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The way of a call: name its record, ask the engine, and act on the verdict. */
final class GuardedOperation<T> implements Operation<T> {
  private static final Logger log = LoggerFactory.getLogger(GuardedOperation.class);
  private static final Duration RETRY_AFTER = Duration.ofSeconds(1);
  private static final List<String> OWN_SETTINGS =
      List.of(
          "retention",
          "lease",
          "max-run",
          "wait",
          "unknown-outcome",
          "store-down",
          "max-response",
          "ignore-fields",
          "transactional",
          "isolation");

  private final String name;
  private final Operations.Shared shared;
  private final @Nullable Engine engine;
  private final Config config;
  private final ResultCodec<T> codec;
  private final List<Class<? extends Throwable>> harmless;
  private final Policy policy;
  private final boolean isolationIsIdle;
  private final long maxResult;
  private final List<String> ignoredFields;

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
    this.codec = codec;
    this.harmless = harmless;
    policy = Policy.of(config);
    isolationIsIdle =
        !config.is(Settings.ISOLATION, shared.defaults().get(Settings.ISOLATION))
            && !config.is(Settings.ISOLATION, "default")
            && !policy.transactional();
    maxResult = config.get(Settings.MAX_RESPONSE);
    ignoredFields = config.get(Settings.IGNORE_FIELDS);
    if (engine != null) {
      engine.check(policy);
    }
  }

  @Override
  public Operation<T> with(String setting, String value) {
    if (!OWN_SETTINGS.contains(setting.strip().toLowerCase(Locale.ROOT))) {
      throw new SettingException(
          "An operation has no setting '"
              + setting
              + "'. Did you mean '"
              + Spelling.nearest(setting, OWN_SETTINGS)
              + "'?");
    }
    Config changed = config.child();
    changed.set(setting, value);
    return new GuardedOperation<>(name, shared, changed, codec, harmless);
  }

  @Override
  public Operation<T> releasingOn(Class<? extends Throwable> type) {
    List<Class<? extends Throwable>> more = new ArrayList<>(harmless);
    more.add(requireNonNull(type));
    return new GuardedOperation<>(name, shared, config, codec, more);
  }

  @Override
  public <E extends Exception> Outcome<T> run(String key, Work<T, E> work) throws E {
    return guard(key, Fingerprint.ANY, work);
  }

  @Override
  public <E extends Exception> Outcome<T> run(String key, Object payload, Work<T, E> work)
      throws E {
    return guard(key, Payload.fingerprint(shared.mappers(), payload, ignoredFields), work);
  }

  @Override
  public Optional<RecordStatus> find(String key) {
    return engine == null ? Optional.empty() : engine.operator().find(id(key).reference());
  }

  @Override
  public boolean resolve(String key, @Nullable T result) {
    if (engine == null) {
      return false;
    }
    try {
      byte[] stored = codec.encode(result, Long.MAX_VALUE, this::reportUnreadable);
      return engine.operator().resolve(id(key).reference(), requireNonNull(stored));
    } catch (IOException e) {
      throw new IllegalArgumentException("The result cannot be written as JSON", e);
    }
  }

  @Override
  public boolean forget(String key) {
    return engine != null && engine.operator().forget(id(key).reference());
  }

  /** Settings come one at a time and in any order, so this waits until they are all there. */
  void checkSettings() {
    if (isolationIsIdle) {
      throw new SettingException(
          "'isolation' on '" + name + "' has no effect unless 'transactional' is true.");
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

  private <E extends Exception> Outcome<T> guard(
      String key, Fingerprint fingerprint, Work<T, E> work) throws E {
    checkSettings();
    RecordId id = id(key);
    if (engine == null) {
      return new Outcome.Done<>(work.run(StandInAttempt.of(key)), false);
    }
    var call = new Call(id, key, fingerprint, name, policy, false, true);
    Verdict verdict = decide(engine, call);
    if (verdict instanceof Verdict.Proceed proceed) {
      return new Outcome.Done<>(perform(engine.transactions(), call, proceed.run(), work), false);
    } else if (verdict instanceof Verdict.Unguarded unguarded) {
      return new Outcome.Done<>(work.run(unguarded.attempt()), false);
    } else if (verdict instanceof Verdict.Replay replay) {
      return replay(replay.result(), id);
    }
    return switch (verdict.decision()) {
      case RESPONSE_NOT_STORED, DUPLICATE -> new Outcome.NotStored<>();
      case IN_PROGRESS -> new Outcome.InProgress<>(RETRY_AFTER);
      case STORE_UNAVAILABLE -> new Outcome.StoreUnavailable<>(RETRY_AFTER);
      case KEY_REUSED -> new Outcome.KeyReused<>();
      default -> new Outcome.Unknown<>(id.reference());
    };
  }

  private Verdict decide(Engine engine, Call call) {
    Verdict known = shared.uncommitted().verdict(engine.transactions(), call);
    if (known == null) {
      return engine.begin(call, null);
    }
    engine.report(known.decision(), name, call.id().reference());
    return known;
  }

  private <E extends Exception> @Nullable T perform(
      Transactions transactions, Call call, Run run, Work<T, E> work) throws E {
    T value;
    try {
      value = work.run(run.attempt());
    } catch (Exception | Error e) {
      if (harmless.stream().anyMatch(type -> type.isInstance(e))) {
        run.release();
      } else {
        run.abandon(Loss.EXCEPTION);
      }
      throw e;
    }
    Result result = new Result(encode(value, run), () -> new byte[0]);
    if (policy.transactional()
        || (run.attempt() instanceof CurrentAttempt attempt && attempt.isReleased())) {
      run.complete(result);
    } else {
      shared.uncommitted().complete(transactions, call, run, result);
    }
    return value;
  }

  private byte @Nullable [] encode(@Nullable T value, Run run) {
    try {
      return codec.encode(value, maxResult, this::reportUnreadable);
    } catch (IOException | RuntimeException | StackOverflowError | LinkageError e) {
      log.error(
          "The result of '{}' cannot be written as JSON, so it is not stored: reference {}",
          name,
          run.attempt().reference(),
          e);
      return null;
    }
  }

  private void reportUnreadable(ResultCodec.Unreadable fault) {
    if (shared.unreadable().add(name)) {
      log.error(
          "The result of '{}' cannot be read back as {}, because {}. Its duplicates will get"
              + " NotStored. Return a type that the mapper can both write and read, such as a"
              + " record.",
          name,
          codec.type().getTypeName(),
          fault.getMessage());
    }
  }

  private Outcome<T> replay(byte[] stored, RecordId id) {
    try {
      return new Outcome.Done<>(codec.decode(stored), true);
    } catch (ResultCodec.Unreadable e) {
      log.error(
          "The stored result of '{}' cannot be read as {}, because {}: reference {}",
          name,
          codec.type().getTypeName(),
          e.getMessage(),
          id.reference());
      return new Outcome.NotStored<>();
    }
  }
}

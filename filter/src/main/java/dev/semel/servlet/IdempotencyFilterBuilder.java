package dev.semel.servlet;

import static java.util.Objects.requireNonNull;

import dev.semel.Listener;
import dev.semel.internal.run.ExceptionClasses;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.Settings;
import dev.semel.servlet.internal.Guard;
import dev.semel.servlet.internal.Hooks;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Builds an {@link IdempotencyFilter}. Each method is the setting of the same name, and throws
 * {@link IllegalArgumentException} at once for a bad value, naming a good one.
 */
public final class IdempotencyFilterBuilder {
  private final Config config;
  private final Hooks hooks = new Hooks();

  IdempotencyFilterBuilder(Config config) {
    this.config = config;
  }

  /** Any setting by the name and in the form of an init parameter, such as {@code lease=30s}. */
  public IdempotencyFilterBuilder set(String name, String value) {
    config.set(name, value);
    return this;
  }

  /**
   * A route: its {@link #paths}, and the settings in which it differs from the rest. The most
   * specific pattern wins. The store, namespace, timeouts, encryption and hooks belong to the whole
   * filter.
   */
  public IdempotencyFilterBuilder route(String name, Consumer<IdempotencyFilterBuilder> settings) {
    settings.accept(new IdempotencyFilterBuilder(config.route(name)));
    return this;
  }

  /** The URL of the store, which the filter opens and closes. Default: {@code memory}. */
  public IdempotencyFilterBuilder store(String url) {
    hooks.store = null;
    return with(Settings.STORE, url);
  }

  /** A store that the application has opened, and will close. */
  public IdempotencyFilterBuilder store(Store store) {
    hooks.store = forWholeFilter(Settings.STORE, store);
    return this;
  }

  /** Keeps applications apart in one store. Default: {@code semel}. */
  public IdempotencyFilterBuilder namespace(String namespace) {
    return with(Settings.NAMESPACE, namespace);
  }

  /** The guarded methods. Default: {@code POST} and {@code PATCH}. */
  public IdempotencyFilterBuilder methods(String... methods) {
    return withAll(Settings.METHODS, methods);
  }

  /** The guarded paths, such as {@code /api/**}. Default: all that the filter is mapped to. */
  public IdempotencyFilterBuilder paths(String... patterns) {
    return withAll(Settings.PATHS, patterns);
  }

  /** The paths to leave alone. Default: none. */
  public IdempotencyFilterBuilder excludePaths(String... patterns) {
    return withAll(Settings.EXCLUDE_PATHS, patterns);
  }

  /** The header that holds the key. Default: {@code Idempotency-Key}. */
  public IdempotencyFilterBuilder header(String name) {
    return with(Settings.HEADER, name);
  }

  /** For a request with no key: {@code hash-body} (default), {@code reject} or {@code pass}. */
  public IdempotencyFilterBuilder missingKey(String choice) {
    return with(Settings.MISSING_KEY, choice);
  }

  /** JSON Pointers or form names that make the key. Needs {@link #scope}. Default: none. */
  public IdempotencyFilterBuilder keyFields(String... fields) {
    return withAll(Settings.KEY_FIELDS, fields);
  }

  /** A name that keeps a route's header keys apart from those of other routes. Default: none. */
  public IdempotencyFilterBuilder keySpace(String name) {
    return with(Settings.KEY_SPACE, name);
  }

  /** JSON Pointers or form names that do not count in a comparison. Default: {@code _csrf}. */
  public IdempotencyFilterBuilder ignoreFields(String... fields) {
    return withAll(Settings.IGNORE_FIELDS, fields);
  }

  /** What a duplicate must match: the {@code request} (default), or only the {@code key}. */
  public IdempotencyFilterBuilder compare(String choice) {
    return with(Settings.COMPARE, choice);
  }

  /** For the duplicate of a finished request: {@code replay} (default) or {@code reject}. */
  public IdempotencyFilterBuilder duplicate(String choice) {
    return with(Settings.DUPLICATE, choice);
  }

  /** How long a key is remembered after its run. Default: 24 hours. */
  public IdempotencyFilterBuilder retention(Duration retention) {
    return with(Settings.RETENTION, retention);
  }

  /** How long a key in doubt is remembered. Default: 30 days, and for a field key its retention. */
  public IdempotencyFilterBuilder unsettledRetention(Duration retention) {
    return with(Settings.UNSETTLED_RETENTION, retention);
  }

  /** How long a hashed request is remembered after its run. Default: 10 seconds. */
  public IdempotencyFilterBuilder hashWindow(Duration window) {
    return with(Settings.HASH_WINDOW, window);
  }

  /**
   * How long a duplicate waits for a running request. Default: not at all, but 10 seconds for a
   * browser's navigation.
   */
  public IdempotencyFilterBuilder wait(Duration wait) {
    return with(Settings.WAIT, wait);
  }

  /** How long a node may be silent before its run counts as lost. Default: 30 seconds. */
  public IdempotencyFilterBuilder lease(Duration lease) {
    return with(Settings.LEASE, lease);
  }

  /** How long a run's lease is renewed. Default: one hour. */
  public IdempotencyFilterBuilder maxRun(Duration limit) {
    return with(Settings.MAX_RUN, limit);
  }

  /**
   * After a lost run: {@code hold} the key (default), or {@code rerun}. That also follows a 5xx,
   * and means at least once: two runs may even overlap. A route whose handler has steps may {@code
   * resume}.
   */
  public IdempotencyFilterBuilder unknownOutcome(String choice) {
    return with(Settings.UNKNOWN_OUTCOME, choice);
  }

  /** Whether the reconciler is also asked about a stored error that is in doubt. Default: false. */
  public IdempotencyFilterBuilder reconcileErrors(boolean reconcile) {
    return with(Settings.RECONCILE_ERRORS, reconcile);
  }

  /** The exceptions that end a resumable run for good. Default: none. */
  @SafeVarargs
  public final IdempotencyFilterBuilder failOn(Class<? extends Exception>... types) {
    List<String> names = new ArrayList<>();
    for (Class<? extends Exception> type : types) {
      names.add(ExceptionClasses.nameOf(type));
    }
    return with(Settings.FAIL_ON, String.join(",", names));
  }

  /** How often this node looks for lost runs. Default: 2 seconds. */
  public IdempotencyFilterBuilder sweepInterval(Duration interval) {
    return with(Settings.SWEEP_INTERVAL, interval);
  }

  /**
   * Statuses, or classes such as {@code 4xx}, that free the key. Default: 401, 403, 417, 421, 423,
   * 425, 428 and 429.
   */
  public IdempotencyFilterBuilder retryableStatuses(String... statuses) {
    return withAll(Settings.RETRYABLE_STATUSES, statuses);
  }

  /** When the store fails: {@code reject} with 503 (default), or {@code pass} unguarded. */
  public IdempotencyFilterBuilder storeDown(String choice) {
    return with(Settings.STORE_DOWN, choice);
  }

  /** How long one store call may take. Default: 2 seconds. */
  public IdempotencyFilterBuilder storeTimeout(Duration timeout) {
    return with(Settings.STORE_TIMEOUT, timeout);
  }

  /** How long shutdown waits for runs to be recorded. Default: 20 seconds. */
  public IdempotencyFilterBuilder shutdownWait(Duration wait) {
    return with(Settings.SHUTDOWN_WAIT, wait);
  }

  /** Whom a key belongs to: its {@code caller} (default), or everybody ({@code global}). */
  public IdempotencyFilterBuilder scope(String choice) {
    return with(Settings.SCOPE, choice);
  }

  /**
   * The headers that identify a caller with no principal. Default: {@code Authorization} and {@code
   * X-Api-Key}.
   */
  public IdempotencyFilterBuilder scopeHeaders(String... names) {
    return withAll(Settings.SCOPE_HEADERS, names);
  }

  /** Headers that always count as part of the caller. Default: none. */
  public IdempotencyFilterBuilder tenantHeaders(String... names) {
    return withAll(Settings.TENANT_HEADERS, names);
  }

  /** The largest request body, multipart aside. Default: 10MB. */
  public IdempotencyFilterBuilder maxRequest(long bytes) {
    return with(Settings.MAX_REQUEST, bytes);
  }

  /** The largest multipart body for a servlet with no multipart limits. Default: 2GB. */
  public IdempotencyFilterBuilder maxUpload(long bytes) {
    return with(Settings.MAX_UPLOAD, bytes);
  }

  /** The largest response body that is stored. Default: 1MB. */
  public IdempotencyFilterBuilder maxResponse(long bytes) {
    return with(Settings.MAX_RESPONSE, bytes);
  }

  /**
   * Media types that reach the first caller as they are written. Default: {@code text/event-stream}
   * and {@code application/x-ndjson}.
   */
  public IdempotencyFilterBuilder streamedTypes(String... mediaTypes) {
    return withAll(Settings.STREAMED_TYPES, mediaTypes);
  }

  /** Whether the record commits with the handler's own writes. SQL stores only. Default: false. */
  public IdempotencyFilterBuilder transactional(boolean transactional) {
    return with(Settings.TRANSACTIONAL, transactional);
  }

  /**
   * The level of a transactional run: the connection's {@code default}, {@code read-committed},
   * {@code repeatable-read} or {@code serializable}.
   */
  public IdempotencyFilterBuilder isolation(String level) {
    return with(Settings.ISOLATION, level);
  }

  /** AES keys in base64 for stored responses. The first writes, and all read. Default: none. */
  public IdempotencyFilterBuilder encryptionKeys(String... keys) {
    return withAll(Settings.ENCRYPTION_KEYS, keys);
  }

  /** Replaces the rule that says who a request's caller is. */
  public IdempotencyFilterBuilder callerResolver(CallerResolver resolver) {
    hooks.callerResolver = forWholeFilter(Settings.CALLER_RESOLVER, resolver);
    return this;
  }

  /** Writes refusals. Default: {@link ProblemWriter#json}. */
  public IdempotencyFilterBuilder problemWriter(ProblemWriter writer) {
    hooks.problemWriter = forWholeFilter(Settings.PROBLEM_WRITER, writer);
    return this;
  }

  /** Finds out what a lost run did. Default: none. */
  public IdempotencyFilterBuilder reconciler(Reconciler reconciler) {
    hooks.reconciler = forWholeFilter(Settings.RECONCILER, reconciler);
    return this;
  }

  /** Hears of each decision and store call. Default: none. */
  public IdempotencyFilterBuilder listener(Listener listener) {
    hooks.listener = forWholeFilter(Settings.LISTENER, listener);
    return this;
  }

  /**
   * Opens the store and makes the filter. A store that is down does not stop this.
   *
   * @throws IllegalArgumentException if the settings contradict each other, the store's artifact is
   *     missing, or the store refuses its password
   */
  public IdempotencyFilter build() {
    config.requireTopLevel("build");
    return new IdempotencyFilter(Guard.open(config, hooks));
  }

  private <T> T forWholeFilter(Setting<?> setting, T hook) {
    config.requireTopLevel(setting.name());
    return requireNonNull(hook, setting.name());
  }

  private IdempotencyFilterBuilder withAll(Setting<?> setting, String[] items) {
    return with(setting, String.join(",", items));
  }

  private IdempotencyFilterBuilder with(Setting<?> setting, Object value) {
    config.set(setting, value.toString());
    return this;
  }
}

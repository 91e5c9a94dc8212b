package dev.semel.internal.settings;

import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javax.crypto.SecretKey;

/** The catalogue of settings. */
public final class Settings {
  static {
    // Every way to start Semel reads a setting first.
    ArtifactVersions.requireSame(Settings.class.getClassLoader());
  }

  private static final Map<String, Setting<?>> ALL = new LinkedHashMap<>();

  public static final Setting<String> STORE =
      global(
          "store",
          "memory",
          text -> text,
          "Where records are kept: memory, a Redis or JDBC URL, or in Spring datasource or"
              + " redis.");
  public static final Setting<String> NAMESPACE =
      global(
          "namespace",
          "semel",
          Values::namespace,
          "Keeps applications apart in one store, and starts every Redis key.");
  public static final Setting<List<String>> METHODS =
      perRoute(
          "methods",
          "POST,PATCH",
          Values.atLeastOne(Values.listOf(Values::method)),
          "The HTTP methods that are guarded.");
  public static final Setting<List<PathPattern>> PATHS =
      perRoute(
          "paths",
          "/**",
          Values.listOf(PathPattern::parse),
          "The paths that are guarded, within the filter's mapping.");
  public static final Setting<List<PathPattern>> EXCLUDE_PATHS =
      perRoute(
          "exclude-paths", "", Values.listOf(PathPattern::parse), "The paths that are left alone.");
  public static final Setting<String> HEADER =
      perRoute(
          "header", "Idempotency-Key", Values::token, "The request header that holds the key.");
  public static final Setting<String> MISSING_KEY =
      perRoute(
          "missing-key",
          "hash-body",
          Choice.of("hash-body", "reject", "pass"),
          "What a request with no key gets: hash-body (POST only), reject or pass.");
  public static final Setting<List<String>> KEY_FIELDS =
      perRoute(
          "key-fields",
          "",
          Values.listOf(text -> text),
          "JSON Pointers or form names that make the key, in place of the header. Needs scope.");
  public static final Setting<String> KEY_SPACE =
      perRoute(
          "key-space",
          "",
          text -> text.isEmpty() ? text : Values.keySpace(text),
          "A name that keeps a route's header keys apart from those of other routes.");
  public static final Setting<List<String>> IGNORE_FIELDS =
      perRoute(
          "ignore-fields",
          "_csrf",
          Values.listOf(text -> text),
          "JSON Pointers or form names that do not count when requests are compared.");
  public static final Setting<String> COMPARE =
      perRoute(
          "compare",
          "request",
          Choice.of("request", "key"),
          "What a retry must match: request (the key and the content), or key alone.");
  public static final Setting<String> DUPLICATE =
      perRoute(
          "duplicate",
          "replay",
          Choice.of("replay", "reject"),
          "What the duplicate of a finished request gets: replay or reject. A request with no key"
              + " is replayed only if this is set.");
  public static final Setting<Duration> RETENTION =
      perRoute(
          "retention",
          "24h",
          Values.duration("1ms"),
          "How long a key is remembered after its run ends.");
  public static final Setting<Duration> UNSETTLED_RETENTION =
      perRoute(
          "unsettled-retention",
          "30d",
          Values.duration("1ms"),
          "How long an unsettled key is remembered, if longer than retention. For keys from"
              + " key-fields, it applies only if set on their route.");
  public static final Setting<Duration> HASH_WINDOW =
      perRoute(
          "hash-window",
          "10s",
          Values.duration("1ms"),
          "How long a hashed request is remembered after its run ends.");
  public static final Setting<Duration> WAIT =
      perRoute(
          "wait",
          "0s",
          Values.duration("0s"),
          "How long a duplicate waits for a running request. Unless set, a browser navigation waits"
              + " 10s.");
  public static final Setting<Duration> LEASE =
      perRoute(
          "lease",
          "30s",
          Values.duration("300ms"),
          "How long a node may be silent before its run is unsettled. It is renewed three times"
              + " in that period.");
  public static final Setting<Duration> MAX_RUN =
      perRoute("max-run", "1h", Values.duration("1ms"), "How long a run's lease is renewed.");
  public static final Setting<String> UNKNOWN_OUTCOME =
      perRoute(
          "unknown-outcome",
          "hold",
          Choice.of("hold", "rerun", "resume", "delegate"),
          "What follows a crash or an exception: hold refuses retries, rerun runs them (also after"
              + " a 5xx), resume goes on after the last finished step, and delegate leaves that to"
              + " the one operation that the handler calls.");
  public static final Setting<Boolean> RECONCILE_ERRORS =
      perRoute(
          "reconcile-errors",
          "false",
          Values::flag,
          "Whether the reconciler is also asked about an unsettled stored error.");
  public static final Setting<List<String>> FAIL_ON =
      perRoute(
          "fail-on",
          "",
          Values.listOf(text -> text),
          "The classes of the exceptions that end a resumable run for good.");
  public static final Setting<Integer> MAX_RESUMES =
      perRoute(
          "max-resumes",
          "20",
          Values::count,
          "How often nodes resume an operation's run by themselves before it waits for an"
              + " operator.");
  public static final Setting<Duration> RESUME_PAUSE =
      perRoute(
          "resume-pause",
          "1s",
          Values.duration("1ms"),
          "The pause before a failed operation is first resumed. It doubles with each try, up to"
              + " 10m.");
  public static final Setting<Duration> SWEEP_INTERVAL =
      global(
          "sweep-interval",
          "2s",
          Values.duration("10ms"),
          "How often a node looks for the runs of dead nodes, and for runs to resume.");
  public static final Setting<Statuses> RETRYABLE_STATUSES =
      perRoute(
          "retryable-statuses",
          "401,403,417,421,423,425,428,429",
          Values::statuses,
          "Statuses that free the key when the handler returns them. A whole class, such as 4xx,"
              + " also frees it when the handler throws.");
  public static final Setting<String> STORE_DOWN =
      perRoute(
          "store-down",
          "reject",
          Choice.of("reject", "pass"),
          "What a request gets when the store fails: reject, or pass to run it unguarded.");
  public static final Setting<Duration> STORE_TIMEOUT =
      global("store-timeout", "2s", Values.duration("1ms"), "How long one store call may take.");
  public static final Setting<Duration> SHUTDOWN_WAIT =
      global(
          "shutdown-wait",
          "20s",
          Values.duration("0s"),
          "How long shutdown waits for running requests and pending completions.");
  public static final Setting<String> SCOPE =
      perRoute(
          "scope",
          "caller",
          Choice.of("caller", "global"),
          "Whom a key belongs to: its caller, or everybody (global).");
  public static final Setting<List<String>> SCOPE_HEADERS =
      perRoute(
          "scope-headers",
          "Authorization,X-Api-Key",
          Values.listOf(Values::token),
          "The headers that identify a caller who has no principal.");
  public static final Setting<List<String>> TENANT_HEADERS =
      perRoute(
          "tenant-headers",
          "",
          Values.listOf(Values::token),
          "Headers that always count as part of the caller, such as X-Tenant-Id or Host.");
  public static final Setting<Long> MAX_REQUEST =
      perRoute(
          "max-request", "10MB", Values.size("1GB"), "The largest request body, multipart aside.");
  public static final Setting<Long> MAX_UPLOAD =
      perRoute(
          "max-upload",
          "2GB",
          Values.size("1024GB"),
          "The largest multipart body for a servlet that has no multipart limits of its own.");
  public static final Setting<Long> MAX_RESPONSE =
      perRoute(
          "max-response", "1MB", Values.size("256MB"), "The largest response body that is stored.");
  public static final Setting<List<String>> STREAMED_TYPES =
      perRoute(
          "streamed-types",
          "text/event-stream,application/x-ndjson",
          Values.listOf(Values::mediaType),
          "Media types that reach the first caller as they are written.");
  public static final Setting<Boolean> TRANSACTIONAL =
      perRoute(
          "transactional",
          "false",
          Values::flag,
          "Whether the record commits with the handler's own writes. SQL stores only.");
  public static final Setting<String> ISOLATION =
      perRoute(
          "isolation",
          "default",
          Choice.of("default", "read-committed", "repeatable-read", "serializable"),
          "The level of a transactional run: default, read-committed, repeatable-read or"
              + " serializable.");
  public static final Setting<List<SecretKey>> ENCRYPTION_KEYS =
      global(
          "encryption-keys",
          "",
          Values.listOf(Values::aesKey),
          "AES keys in base64 that encrypt stored responses. The first encrypts, and all are tried"
              + " for decrypting.");
  public static final Setting<String> CALLER_RESOLVER =
      global(
          "caller-resolver",
          "",
          text -> text,
          "The class of a CallerResolver, which replaces the rule for callers.");
  public static final Setting<String> PROBLEM_WRITER =
      global(
          "problem-writer",
          "",
          text -> text,
          "The class of a ProblemWriter, which gives refusals another shape.");
  public static final Setting<String> RECONCILER =
      global(
          "reconciler",
          "",
          text -> text,
          "The class of a Reconciler, which finds out what an unsettled run did.");
  public static final Setting<String> LISTENER =
      global(
          "listener",
          "",
          text -> text,
          "The class of a Listener, which hears of decisions and store calls.");

  public static final Setting<String> RESUME_CONTEXT =
      global(
          "resume-context",
          "",
          text -> text,
          "The class of a ResumeContext, which carries the tenant to an operation's resumed runs.");

  /** Only a node resumes a run in the background, and only an operation's. */
  public static final List<Setting<?>> ONLY_FOR_OPERATIONS =
      List.of(MAX_RESUMES, RESUME_PAUSE, RESUME_CONTEXT);

  private Settings() {}

  public static List<Setting<?>> all() {
    return List.copyOf(ALL.values());
  }

  /** The known name that a misspelt one most likely stands for. */
  public static String nearest(String name, Collection<String> known) {
    return Spelling.nearest(name, known);
  }

  /** Whether a name is so close to a known one that it must be a typing mistake. */
  public static boolean isNearMiss(String name, String known) {
    return name.length() > 4 && Spelling.edits(name, known) <= 2;
  }

  static Setting<?> named(String name) {
    Setting<?> setting = ALL.get(name);
    if (setting == null) {
      throw new SettingException(
          "Unknown setting '"
              + name
              + "'. Did you mean '"
              + Spelling.nearest(name, ALL.keySet())
              + "'?");
    }
    return setting;
  }

  private static <T> Setting<T> global(
      String name, String fallback, Function<String, T> parser, String description) {
    return add(new Setting<>(name, fallback, false, parser, description));
  }

  private static <T> Setting<T> perRoute(
      String name, String fallback, Function<String, T> parser, String description) {
    return add(new Setting<>(name, fallback, true, parser, description));
  }

  private static <T> Setting<T> add(Setting<T> setting) {
    ALL.put(setting.name(), setting);
    return setting;
  }
}

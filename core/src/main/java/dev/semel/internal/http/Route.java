package dev.semel.internal.http;

import dev.semel.internal.content.FieldRules;
import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.record.Signs;
import dev.semel.internal.run.Policy;
import dev.semel.internal.run.ResumePolicy;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.PathPattern;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The settings that hold for one path pattern, read once. */
public final class Route {
  private static final Duration NAVIGATION_WAIT = Duration.ofSeconds(10);

  final PathPattern pattern;
  final List<String> methods;
  final List<PathPattern> exclusions;
  final String header;
  final boolean hashesMissingKey;
  final boolean rejectsMissingKey;
  final List<String> keyFields;
  final String keySpace;
  public final FieldRules fields;
  final boolean comparesRequest;
  final boolean replays;

  /**
   * Whether the user has asked for replays, so that the repeat of a hashed request gets one too.
   */
  final boolean replaysHashed;

  /**
   * Whether the fingerprint leaves the path out, and the user has not named each path that shares
   * these keys.
   */
  final boolean signsPath;

  final boolean namesScopeHeaders;

  /** False if the user has said, by an empty list, that no header names a tenant. */
  final boolean mayHaveTenants;

  final boolean global;
  final List<String> scopeHeaders;
  final List<String> tenantHeaders;
  public final long maxRequest;
  public final long maxUpload;
  public final long maxResponse;

  private final List<String> streamedTypes;
  private final Policy policy;
  private final Duration hashWindow;
  private final Set<Signs.Kind> reportedSigns = ConcurrentHashMap.newKeySet();
  private final boolean waitIsSet;

  /**
   * With {@code resume} they do, since the steps go with the record, and a retry is not blocked.
   */
  private final boolean fieldKeysOutlastRetention;

  /** An exclusion gives way to a pattern that picks out a part of what it excludes. */
  public Route(PathPattern pattern, Config config) {
    this.pattern = pattern;
    methods = config.get(Settings.METHODS);
    exclusions =
        config.get(Settings.EXCLUDE_PATHS).stream()
            .filter(excluded -> !pattern.isInside(excluded))
            .toList();
    header = config.get(Settings.HEADER);
    policy = Policy.of(config);
    // A hashed key lasts seconds, and its steps would go with it.
    hashesMissingKey = !resumes() && config.is(Settings.MISSING_KEY, "hash-body");
    rejectsMissingKey = resumes() || config.is(Settings.MISSING_KEY, "reject");
    keyFields = config.get(Settings.KEY_FIELDS);
    keySpace = config.get(Settings.KEY_SPACE);
    fields = FieldRules.of(keyFields, config.get(Settings.IGNORE_FIELDS));
    comparesRequest = config.is(Settings.COMPARE, "request");
    replays = config.is(Settings.DUPLICATE, "replay");

    global = config.is(Settings.SCOPE, "global");
    scopeHeaders = config.get(Settings.SCOPE_HEADERS);
    tenantHeaders = config.get(Settings.TENANT_HEADERS);
    replaysHashed = config.isSet(Settings.DUPLICATE);
    signsPath =
        !comparesRequest
            && keyFields.isEmpty()
            && (keySpace.isEmpty() || pattern.text().matches(".*[*{].*"));
    namesScopeHeaders = config.isSet(Settings.SCOPE_HEADERS);
    mayHaveTenants = !config.isSet(Settings.TENANT_HEADERS) || !tenantHeaders.isEmpty();
    maxRequest = config.get(Settings.MAX_REQUEST);
    maxUpload = config.get(Settings.MAX_UPLOAD);
    maxResponse = config.get(Settings.MAX_RESPONSE);
    streamedTypes = config.get(Settings.STREAMED_TYPES);
    fieldKeysOutlastRetention = config.isSetHere(Settings.UNSETTLED_RETENTION) || resumes();
    ResumePolicy.check(pattern.text(), config);
    hashWindow = config.get(Settings.HASH_WINDOW);
    waitIsSet = config.isSet(Settings.WAIT);
    if (config.isSetOnRoute(Settings.ISOLATION)
        && !config.is(Settings.ISOLATION, "default")
        && !policy.transactional()
        && !resumes()) {
      throw new SettingException(
          "'isolation' on " + pattern.text() + " has no effect unless 'transactional' is true.");
    }
    if (Settings.ONLY_FOR_OPERATIONS.stream().anyMatch(config::isSetOnRoute)) {
      throw new SettingException(
          "'max-resumes' and 'resume-pause' have no effect on "
              + pattern.text()
              + ", as only its retry resumes a request. Set them on the operation that it calls.");
    }
    if (!keyFields.isEmpty() && !config.isSet(Settings.SCOPE)) {
      throw new SettingException(
          "'key-fields' on "
              + pattern.text()
              + " needs 'scope': 'global' if a value may occur once among all callers, or 'caller'"
              + " if once for each.");
    }
  }

  /**
   * The route that a framework's handler declares for itself. The framework matches its requests.
   */
  public static Route ofHandler(String name, Config config) {
    return new Route(new PathPattern(name, List.of()), config);
  }

  /** Throws {@link SettingException} if the engine cannot keep the settings that routes inherit. */
  public static void checkDefaults(Config config, Engine engine) {
    engine.check(Policy.of(config));
    engine.requireRoomFor(config.get(Settings.MAX_RESPONSE));
  }

  /** Throws {@link SettingException} if the engine cannot keep this route's settings. */
  public void check(Engine engine) {
    engine.check(policy);
    engine.requireRoomFor(maxResponse);
  }

  /** Names the route in logs and metrics. */
  public String name() {
    return pattern.text();
  }

  /** The header that holds the key, unless the key comes from fields. */
  public Optional<String> keyHeader() {
    return keyFields.isEmpty() ? Optional.of(header) : Optional.empty();
  }

  /**
   * Whether it looks like a webhook, whose senders choose the ids and whose key is all that counts,
   * and has no key space.
   */
  boolean sharesSendersIds() {
    boolean ownHeader = !header.equalsIgnoreCase(Settings.HEADER.initial());
    return keyFields.isEmpty() && keySpace.isEmpty() && !comparesRequest && (global || ownHeader);
  }

  boolean excludes(List<String> path) {
    for (PathPattern excluded : exclusions) {
      if (excluded.matches(path)) {
        return true;
      }
    }
    return false;
  }

  /** True only for the first call with each sign, so that its warning is given once. */
  boolean takeWarning(Signs.Kind difference) {
    return reportedSigns.add(difference);
  }

  /** Whether a response of this type reaches the first caller as it is written. */
  public boolean streams(@Nullable String contentType) {
    return streamedTypes.contains(HeaderValue.parse(contentType).value());
  }

  /** Whether it matters who the caller is. */
  public boolean hasCallers() {
    return !global;
  }

  public boolean requiresKey() {
    return rejectsMissingKey;
  }

  public List<String> methods() {
    return methods;
  }

  /** Whether the route's record commits with the handler's writes. */
  public boolean isTransactional() {
    return policy.transactional();
  }

  /** Whether a lost run goes on after its last finished step. */
  public boolean resumes() {
    return policy.resumes();
  }

  /**
   * A client cannot replace a hashed or a field key, so a run in doubt blocks it only for its usual
   * time.
   */
  Policy policy(Key key, boolean navigation) {
    Policy base =
        switch (key.source()) {
          case CHOSEN -> policy;
          case FIELDS ->
              policy.forKey(
                  key.source(),
                  policy.retention(),
                  fieldKeysOutlastRetention ? policy.unsettledRetention() : policy.retention());
          case HASH -> policy.forKey(key.source(), hashWindow, hashWindow);
        };
    // A browser shows only the answer to its last click, so that click should get the replay.
    return navigation && !waitIsSet ? base.withWait(NAVIGATION_WAIT) : base;
  }
}

package dev.semel.internal.run;

import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.settings.Statuses;
import dev.semel.store.Isolation;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one route that the engine acts on.
 *
 * @param unsettledRetention how long a record stays while its run is in doubt
 * @param resume null unless {@code unknown-outcome} is {@code resume}
 */
public record Policy(
    Duration lease,
    Duration retention,
    Duration unsettledRetention,
    Duration maxRun,
    Duration maxWait,
    boolean rerun,
    boolean reconcileErrors,
    @Nullable ResumePolicy resume,
    boolean passWhenStoreDown,
    boolean transactional,
    Isolation isolation,
    Statuses retryable,
    KeySource key) {

  /** Where a call's key comes from. */
  public enum KeySource {
    /** Its sender has chosen it, as in a header, and can choose a new one. */
    CHOSEN,
    FIELDS,
    /** It is a digest of the request, which a client may mean to repeat. */
    HASH
  }

  /** A transactional run leaves no doubt to rerun, and cannot do without its store. */
  public static Policy of(Config config) {
    boolean transactional = config.get(Settings.TRANSACTIONAL);
    Duration retention = config.get(Settings.RETENTION);
    return new Policy(
        config.get(Settings.LEASE),
        retention,
        Collections.max(List.of(retention, config.get(Settings.UNSETTLED_RETENTION))),
        config.get(Settings.MAX_RUN),
        config.get(Settings.WAIT),
        !transactional && config.is(Settings.UNKNOWN_OUTCOME, "rerun"),
        config.get(Settings.RECONCILE_ERRORS),
        ResumePolicy.of(config),
        !transactional && config.is(Settings.STORE_DOWN, "pass"),
        transactional,
        Isolation.named(config.get(Settings.ISOLATION)),
        config.get(Settings.RETRYABLE_STATUSES),
        KeySource.CHOSEN);
  }

  public boolean resumes() {
    return resume != null;
  }

  /** For a key that its client cannot replace, and that is therefore kept for other times. */
  public Policy forKey(KeySource source, Duration settled, Duration unsettled) {
    return new Policy(
        lease,
        settled,
        unsettled,
        maxRun,
        maxWait,
        rerun,
        reconcileErrors,
        resume,
        passWhenStoreDown,
        transactional,
        isolation,
        retryable,
        source);
  }

  /** For a record that only holds a place in the list, and must outlast any rollback. */
  public Policy forListing() {
    return new Policy(
        lease,
        retention,
        unsettledRetention,
        maxRun,
        Duration.ZERO,
        false,
        false,
        null,
        false,
        false,
        Isolation.DEFAULT,
        retryable,
        key);
  }

  public Policy withWait(Duration other) {
    return new Policy(
        lease,
        retention,
        unsettledRetention,
        maxRun,
        other,
        rerun,
        reconcileErrors,
        resume,
        passWhenStoreDown,
        transactional,
        isolation,
        retryable,
        key);
  }
}

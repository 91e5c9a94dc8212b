package dev.semel.internal.run;

import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Settings;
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
    Isolation isolation) {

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
        Isolation.named(config.get(Settings.ISOLATION)));
  }

  /** For a key that its client cannot replace, which a run in doubt must not block for longer. */
  public Policy withRetention(Duration other) {
    return new Policy(
        lease,
        other,
        other,
        maxRun,
        maxWait,
        rerun,
        reconcileErrors,
        resume,
        passWhenStoreDown,
        transactional,
        isolation);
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
        isolation);
  }
}

package dev.semel.internal.engine;

import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.transaction.Isolation;
import java.time.Duration;

/** The settings of one route that the engine acts on. */
public record Policy(
    Duration lease,
    Duration retention,
    Duration maxRun,
    Duration maxWait,
    boolean rerun,
    boolean passWhenStoreDown,
    boolean transactional,
    Isolation isolation) {

  /** A transactional run leaves no doubt to rerun, and cannot do without its store. */
  public static Policy of(Config config) {
    boolean transactional = config.get(Settings.TRANSACTIONAL);
    return new Policy(
        config.get(Settings.LEASE),
        config.get(Settings.RETENTION),
        config.get(Settings.MAX_RUN),
        config.get(Settings.WAIT),
        !transactional && config.is(Settings.UNKNOWN_OUTCOME, "rerun"),
        !transactional && config.is(Settings.STORE_DOWN, "pass"),
        transactional,
        Isolation.named(config.get(Settings.ISOLATION)));
  }

  public Policy withRetention(Duration other) {
    return new Policy(
        lease, other, maxRun, maxWait, rerun, passWhenStoreDown, transactional, isolation);
  }

  public Policy withWait(Duration other) {
    return new Policy(
        lease, retention, maxRun, other, rerun, passWhenStoreDown, transactional, isolation);
  }
}

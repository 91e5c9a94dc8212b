package dev.semel.redis;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import java.time.Duration;
import java.util.UUID;

/** Leases on new records. */
final class Leases {
  private Leases() {}

  /** Its claim is a plain {@code SET}. */
  static Lease ofRun() {
    return retained(Duration.ofHours(1));
  }

  /** Its claim is a script. */
  static Lease ofLock() {
    return retained(Duration.ZERO);
  }

  static Lease forAnotherOwner(Lease lease) {
    return new Lease(lease.id(), lease.owner() + 1, lease.duration(), lease.retention());
  }

  private static Lease retained(Duration retention) {
    return new Lease(
        new RecordId("semel", UUID.randomUUID().toString()), 1, Duration.ofMinutes(1), retention);
  }
}

package dev.semel.concurrency.internal;

import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.Values;
import java.time.Duration;

/** The settings of this module, by their names under {@code semel.} in Spring. */
public final class LockSettings {
  public static final Setting<Duration> WAIT =
      new Setting<>(
          "lock-wait",
          "5s",
          false,
          Values.duration("0s"),
          "How long a call waits for a named lock.");
  public static final Setting<Duration> LEASE =
      new Setting<>(
          "lock-lease",
          "30s",
          false,
          Values.duration("300ms"),
          "How long a named lock outlasts a silent node. It is renewed three times in that"
              + " period.");
  public static final Setting<Duration> EDIT_LEASE =
      new Setting<>(
          "edit-lock-lease",
          "5m",
          false,
          Values.duration("300ms"),
          "How long an edit lock lasts after it is granted or renewed.");

  private LockSettings() {}
}

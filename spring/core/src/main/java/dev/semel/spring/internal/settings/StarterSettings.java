package dev.semel.spring.internal.settings;

import dev.semel.concurrency.internal.LockSettings;
import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.Values;
import dev.semel.spring.internal.ClassPath;
import java.util.ArrayList;
import java.util.List;

/** The properties that only the starter has. */
public final class StarterSettings {
  public static final Setting<Boolean> ENABLED =
      new Setting<>(
          "enabled",
          "true",
          false,
          Values::flag,
          "Whether requests and operations are guarded. Locks and retries do not depend on it.");
  public static final Setting<Integer> FILTER_ORDER =
      new Setting<>(
          "filter-order",
          "2147483647",
          false,
          Integer::valueOf,
          "The filter's place in the chain. It must come after those that authenticate.");
  public static final Setting<Boolean> ACCEPT_REWRITTEN_TAGS =
      new Setting<>(
          "accept-rewritten-tags",
          "false",
          false,
          Values::flag,
          "Whether an IfMatch parameter takes tags that a compressing proxy has rewritten.");
  public static final Setting<String> DERIVED_KEY_HEADER =
      new Setting<>(
          "derived-key-header",
          "Semel-Derived-Key",
          false,
          StarterSettings::headerName,
          "The header in which Spring Cloud Gateway on WebFlux gives the upstream the derived"
              + " key.");

  private static final boolean HAS_LOCKS = ClassPath.has("dev.semel.concurrency.Locks");

  private StarterSettings() {}

  public static List<Setting<?>> all() {
    List<Setting<?>> all =
        new ArrayList<>(List.of(ENABLED, FILTER_ORDER, ACCEPT_REWRITTEN_TAGS, DERIVED_KEY_HEADER));
    if (HAS_LOCKS) {
      all.addAll(List.of(LockSettings.WAIT, LockSettings.LEASE, LockSettings.EDIT_LEASE));
    }
    return all;
  }

  private static String headerName(String text) {
    if (!text.matches("[A-Za-z0-9-]+")) {
      throw new IllegalArgumentException("'" + text + "' is not a name of letters, digits and -");
    }
    return text;
  }
}

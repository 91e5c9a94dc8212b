package dev.semel.spring.internal.settings;

import dev.semel.internal.settings.SettingException;
import org.slf4j.LoggerFactory;

/** Says so when Spring Boot is older than the starter is made for. */
public final class BootVersion {
  private BootVersion() {}

  /** Before 3.4, Spring does not report savepoints, so work that was undone would count as done. */
  public static void check(String version) {
    String message =
        "Semel supports Spring Boot 3.5 and later, and this application has "
            + version
            + ". Upgrade Spring Boot, or use semel-filter without the starter.";
    if (version.matches("3\\.[0-3]\\..*")) {
      throw new SettingException(message);
    }
    if (version.startsWith("3.4.")) {
      LoggerFactory.getLogger(BootVersion.class).warn(message);
    }
  }
}

package dev.semel.internal.settings;

/** A setting has an unknown name or a bad value. The message names the cure. */
public final class SettingException extends IllegalArgumentException {
  public SettingException(String message) {
    super(message);
  }

  public SettingException(String message, Throwable cause) {
    super(message, cause);
  }
}

package dev.semel.internal.content;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values that a body holds for the key fields. */
public final class KeyValues {
  public static final int MAX_LENGTH = 255;

  private final Map<String, String> values = new HashMap<>();
  private @Nullable String fault;

  /** Null if the field is absent, null or blank. */
  public @Nullable String get(String field) {
    String value = values.get(field);
    return value == null || value.isEmpty() ? null : value;
  }

  /** Why the fields cannot make a key, if so. It repeats none of the client's text. */
  public @Nullable String fault() {
    return fault;
  }

  void offer(String field, String text) {
    String value = text.strip();
    if (value.length() > MAX_LENGTH) {
      refuseAsTooLong(field);
    } else if (!value.equals(values.computeIfAbsent(field, unused -> value))) {
      refuse(field, "has two values");
    }
  }

  void refuseAsTooLong(String field) {
    refuse(field, "is over " + MAX_LENGTH + " characters");
  }

  void refuse(String field, String reason) {
    fault = "The key field '" + field + "' " + reason + ".";
  }

  void clear() {
    values.clear();
    fault = null;
  }
}

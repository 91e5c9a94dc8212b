package dev.semel.internal.oncall;

import dev.semel.internal.LogText;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The named values of a call, from its query or its JSON. One that is blank counts as absent. */
public record Fields(Map<String, String> values) {

  /** Names and values by turns. A value may be null. */
  public static Fields of(@Nullable Object... pairs) {
    Map<String, String> values = new HashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      if (pairs[i + 1] != null) {
        values.put(String.valueOf(pairs[i]), String.valueOf(pairs[i + 1]));
      }
    }
    return new Fields(values);
  }

  /**
   * A name that is misspelt, or meant for another call, would else resolve a run with no body,
   * forget one that was to be resolved, or list runs that were not asked for.
   */
  void requireOnly(List<String> names) {
    for (String name : values.keySet()) {
      RequestRecords.require(
          names.contains(name) || name.equals("_csrf") || text(name) == null,
          "This call takes no field "
              + LogText.quoted(name)
              + (names.isEmpty() ? "." : ". It takes " + String.join(", ", names) + "."));
    }
  }

  /**
   * A script with an unset variable sends the name with no value, which must not widen the call.
   */
  void requireNotEmpty(String name) {
    RequestRecords.require(
        !values.containsKey(name) || text(name) != null, "The " + name + " is empty.");
  }

  /** As it was sent, spaces included. */
  @Nullable String text(String name) {
    String value = values.get(name);
    return value == null || value.isBlank() ? null : value;
  }

  Optional<String> word(String name) {
    return Optional.ofNullable(text(name)).map(String::strip);
  }

  Optional<Integer> number(String name) {
    return word(name)
        .map(
            text -> {
              RequestRecords.require(
                  text.matches("-?\\d{1,9}"), "The " + name + " must be a whole number");
              return Integer.valueOf(text);
            });
  }

  /** A time with no offset is in UTC, and a date stands for its start. */
  Optional<Instant> time(String name) {
    return word(name)
        .map(
            typed -> {
              String text =
                  typed
                      .toUpperCase(Locale.ROOT)
                      .replace(" UTC", "")
                      .replaceFirst("^(.{10}) ", "$1T")
                      .replace(' ', '+');
              try {
                return OffsetDateTime.parse(
                        text.length() == 10
                            ? text + "T00:00Z"
                            : text.matches(".*T[\\d:.]+") ? text + "Z" : text)
                    .toInstant();
              } catch (DateTimeParseException e) {
                throw new IllegalArgumentException(
                    "'" + name + "' must be a time such as 2027-03-01T09:15Z", e);
              }
            });
  }
}

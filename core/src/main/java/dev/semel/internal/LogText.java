package dev.semel.internal;

import java.util.regex.Pattern;

/** Makes text from outside Semel fit for one line of a log or a message. */
public final class LogText {
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private LogText() {}

  public static String quoted(String text) {
    return "'"
        + UNPRINTABLE
            .matcher(text)
            .replaceAll(found -> "U+%04X".formatted(found.group().codePointAt(0)))
        + "'";
  }
}

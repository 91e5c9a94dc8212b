package dev.semel.concurrency.internal;

import java.sql.Timestamp;
import java.time.Instant;
import java.util.Calendar;
import java.util.Date;
import java.util.HexFormat;

/** The text of a version, as it stands in an entity tag. */
public final class Versions {
  private Versions() {}

  /**
   * The older types for times print spaces and the JVM's zone, and an array prints its identity.
   */
  @SuppressWarnings("JavaUtilDate")
  public static String text(Object version) {
    if (version instanceof Timestamp time) {
      return time.toInstant().toString();
    } else if (version instanceof Date date) {
      return Instant.ofEpochMilli(date.getTime()).toString();
    } else if (version instanceof Calendar calendar) {
      return calendar.toInstant().toString();
    }
    return version instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : version.toString();
  }
}

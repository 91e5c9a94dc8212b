package dev.semel.redis;

import java.util.Comparator;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The reply to {@code INFO}. Managed services leave fields out. */
record Info(String reply) {
  private static final Pattern REPLICA = Pattern.compile("^slave\\d+:");
  private static final Pattern OFFSET = Pattern.compile(",offset=(\\d{1,18})");
  private static final Pattern LAG = Pattern.compile(",lag=(\\d{1,18})");

  /** Empty if there is no such field. */
  String text(String field) {
    return reply
        .lines()
        .filter(line -> line.startsWith(field + ":"))
        .map(line -> line.substring(field.length() + 1))
        .findFirst()
        .orElse("");
  }

  OptionalLong number(String field) {
    String text = text(field);
    return text.matches("-?\\d{1,18}")
        ? OptionalLong.of(Long.parseLong(text))
        : OptionalLong.empty();
  }

  /**
   * The connected replicas that cannot confirm a write: those that are still loading, and those
   * that have been silent for three seconds, where a sound one reports every second.
   */
  long unreadyReplicas() {
    return replicas().filter(line -> !isReady(line)).count();
  }

  boolean tellsOfReplicas() {
    return number("connected_slaves").isPresent();
  }

  /** The replicas that have finished their first sync, however far behind they are now. */
  int syncedReplicas() {
    long syncing =
        replicas()
            .filter(line -> !line.contains("state=online") || number(line, OFFSET) == 0)
            .count();
    return (int) (number("connected_slaves").orElse(0) - syncing);
  }

  /**
   * The replicas that have been sent all, and have acknowledged nothing yet. One that is loading
   * its first copy looks like that, but so does one that has just reconnected, or has an idle
   * primary.
   */
  int newcomers() {
    return (int) replicas().filter(line -> isReady(line) && number(line, OFFSET) == 0).count();
  }

  /** The highest offset that so many replicas have all acknowledged, or -1. */
  long offsetAcknowledgedBy(int replicas) {
    if (replicas == 0) {
      return Long.MAX_VALUE;
    }
    return replicas()
        .filter(line -> line.contains("state=online"))
        .map(line -> number(line, OFFSET))
        .sorted(Comparator.reverseOrder())
        .skip(replicas - 1L)
        .findFirst()
        .orElse(-1L);
  }

  private static boolean isReady(String replica) {
    return replica.contains("state=online") && number(replica, LAG) < 3;
  }

  private Stream<String> replicas() {
    return reply.lines().filter(REPLICA.asPredicate());
  }

  private static long number(String line, Pattern field) {
    Matcher value = field.matcher(line);
    return value.find() ? Long.parseLong(value.group(1)) : -1;
  }
}

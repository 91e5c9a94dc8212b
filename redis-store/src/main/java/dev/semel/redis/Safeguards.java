package dev.semel.redis;

import java.util.List;
import java.util.Map;

/**
 * What the user has said about the ways in which Redis loses records.
 *
 * @param replicas how many must confirm a write, or {@link #EVERY_REPLICA}
 * @param allowsEviction whether a server that may evict records is used all the same
 */
record Safeguards(int replicas, boolean allowsEviction) {
  static final int EVERY_REPLICA = -1;
  static final List<String> OPTIONS = List.of("replicas", "eviction");

  static Safeguards of(Map<String, String> options) {
    String replicas = options.get("replicas");
    if (replicas != null && !replicas.strip().matches("\\d{1,3}")) {
      throw new IllegalArgumentException(
          "replicas is how many replicas must confirm a write, as in replicas=1. Leave it out to"
              + " wait for all");
    }
    String eviction = options.getOrDefault("eviction", "refuse").strip();
    if (!eviction.matches("(?i)allow|refuse")) {
      throw new IllegalArgumentException("eviction is either refuse or allow");
    }
    return new Safeguards(
        replicas == null ? EVERY_REPLICA : Integer.parseInt(replicas.strip()),
        eviction.equalsIgnoreCase("allow"));
  }

  boolean countsReplicas() {
    return replicas == EVERY_REPLICA;
  }
}

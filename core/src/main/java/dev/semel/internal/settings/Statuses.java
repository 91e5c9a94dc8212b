package dev.semel.internal.settings;

import java.util.Set;

/**
 * A list of statuses, such as {@code 429,5xx}.
 *
 * @param classes the first digits of those that are named whole
 */
public record Statuses(Set<Integer> single, Set<Integer> classes) {
  public boolean has(int status) {
    return single.contains(status) || hasClassOf(status);
  }

  public boolean hasClassOf(int status) {
    return classes.contains(status / 100);
  }
}

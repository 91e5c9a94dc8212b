package dev.semel.internal.steps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.internal.LogText;
import dev.semel.internal.run.MisuseException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rules on the names and the order of one run's steps. They hold for a stand-in too. */
public final class StepNames {
  private static final int MAX_STEPS = 10_000;
  private static final int MAX_LENGTH = 200;

  private final Set<String> done = new HashSet<>();
  private final Set<String> reserved = new HashSet<>();
  private @Nullable String current;

  /** Throws if the step may not begin. One that has thrown may be tried again. */
  public synchronized void enter(String name) {
    if (name.isBlank() || name.length() > MAX_LENGTH || !UTF_8.newEncoder().canEncode(name)) {
      throw new MisuseException(
          "The step %s needs another name: 1 to %d whole characters, and not only spaces."
              .formatted(
                  LogText.quoted(name.substring(0, Math.min(name.length(), 40))), MAX_LENGTH));
    }
    if (current != null) {
      throw misused(
          name,
          "begins while the step "
              + LogText.quoted(current)
              + " is under way. Take steps one after another, and none inside another.");
    }
    if (done.contains(name) || reserved.contains(name)) {
      throw misused(
          name,
          "stands twice in this run. Give each step a name of its own, in a loop with the item's"
              + " id.");
    }
    if (done.size() + reserved.size() >= MAX_STEPS) {
      throw misused(
          name,
          "is one more than the "
              + MAX_STEPS
              + " that a run may have. Do more in each step, or split the work among several"
              + " runs.");
    }
    current = name;
  }

  /** Keeps a name for an undo, under the same rules. */
  synchronized void reserve(String name) {
    enter(name);
    current = null;
    reserved.add(name);
  }

  synchronized void releaseReserved() {
    reserved.clear();
  }

  synchronized boolean isUnderWay() {
    return current != null;
  }

  public synchronized void leave(boolean isDone) {
    if (isDone) {
      done.add(requireNonNull(current));
    }
    current = null;
  }

  public static MisuseException misused(String step, String fault) {
    return misused(step, fault, null);
  }

  public static MisuseException misused(String step, String fault, @Nullable Throwable cause) {
    return new MisuseException("The step " + LogText.quoted(step) + " " + fault, cause);
  }
}

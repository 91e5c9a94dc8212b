package dev.semel.internal.steps;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.record.StepEntry;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows a try along the steps and calls that earlier tries have logged. Until it has come to them
 * all, it may do nothing new, since code that takes another way would repeat or drop their work.
 * Code that a deploy has changed says so.
 */
public final class Retrace {
  /** In the order in which they began. */
  private final Map<String, StepEntry> ahead = new LinkedHashMap<>();

  /**
   * The names that may come before the rest: those that the log has, and those that are declared as
   * new.
   */
  private final Set<String> known = new HashSet<>();

  private final Set<String> declaredNew = new HashSet<>();
  private final Map<String, String> formerNames = new HashMap<>();

  /** Whether the first step that the log lacks may have begun all the same. */
  private boolean nextIsUnmarked;

  /** For a stand-in, whose run has had no earlier try. */
  Retrace() {}

  /** The names are all that the log has, those of steps that are known not to be done too. */
  Retrace(Collection<StepEntry> logged, Collection<String> names, boolean nextIsUnmarked) {
    logged.forEach(entry -> ahead.put(entry.name(), entry));
    known.addAll(names);
    this.nextIsUnmarked = nextIsUnmarked;
  }

  synchronized boolean added(String name) {
    declaredNew.add(name);
    return ahead.isEmpty()
        || known.contains(name)
        || ahead.values().stream().anyMatch(entry -> entry.label().equals(name));
  }

  synchronized void renamed(String formerName, String name) {
    formerNames.put(requireNonNull(name), requireNonNull(formerName));
  }

  synchronized void removed(String name) {
    if (ahead.remove(name) == null) {
      ahead.values().removeIf(entry -> entry.label().equals(name));
    }
  }

  /** The name under which this run has a step, and from which its key is made. */
  synchronized String nameOf(String step) {
    String former = formerNames.get(step);
    return former != null
            && !known.contains(step)
            && (known.contains(former) || (nextIsUnmarked && ahead.isEmpty()))
        ? former
        : step;
  }

  /**
   * The try has come to a step or a call. Gives the logged one that it must not go past, or null.
   */
  synchronized @Nullable StepEntry reach(String name, String label) {
    ahead.remove(name);
    return known.contains(name) || declaredNew.contains(label) ? null : missed();
  }

  /**
   * True once, if the step that the log lacks is the one at which a try that left no marks may have
   * been cut off.
   */
  synchronized boolean takeUnmarked(String step) {
    boolean was = nextIsUnmarked && !declaredNew.contains(step);
    nextIsUnmarked &= !was;
    return was;
  }

  /** The first logged step that the try has not come to, or else the first such call, or null. */
  synchronized @Nullable StepEntry missed() {
    return ahead.values().stream()
        .filter(StepEntry::isStep)
        .findFirst()
        .or(() -> ahead.values().stream().findFirst())
        .orElse(null);
  }
}

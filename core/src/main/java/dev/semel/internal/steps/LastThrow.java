package dev.semel.internal.steps;

import dev.semel.internal.record.StepEntry;
import dev.semel.internal.record.StepEntry.State;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The exception of a try's last step, and whether the run may do without that step. */
final class LastThrow {
  /**
   * The steps with no result that a call may have done: in an earlier try, or with its answer lost.
   */
  private final Set<String> mayBeDone = ConcurrentHashMap.newKeySet();

  private volatile @Nullable StepEntry thrown;

  void mayBeDone(String step) {
    mayBeDone.add(step);
  }

  void isDone(String step) {
    mayBeDone.remove(step);
  }

  /** The entry is not logged yet. */
  void set(StepEntry entry) {
    thrown = entry;
  }

  /** The run goes on, so its step is no longer the last. */
  @Nullable StepEntry take() {
    StepEntry last = thrown;
    thrown = null;
    return last;
  }

  /** Whether the last step has thrown, and may have taken effect all the same. */
  boolean isUnsettled() {
    StepEntry last = thrown;
    return last != null && last.state() == State.GIVEN_UP;
  }

  /** Whether this is the last step, and its exception shows that it did nothing. */
  boolean hasRefused(String step) {
    StepEntry last = thrown;
    return last != null && last.state() == State.REFUSED && last.name().equals(step);
  }

  /** An exception says nothing of another call under the step's key. */
  boolean mustBeTriedAgain() {
    StepEntry last = thrown;
    return last != null && last.state() == State.GIVEN_UP && mayBeDone.contains(last.name());
  }
}

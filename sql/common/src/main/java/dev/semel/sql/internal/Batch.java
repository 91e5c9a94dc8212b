package dev.semel.sql.internal;

import dev.semel.store.StoredRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Calls that are sent together. Each key stands once, and each list is in the order of its keys, so
 * the batches of two nodes cannot deadlock.
 *
 * @param resumable those of the claims whose runs may get steps
 */
public record Batch(
    List<Member<StoredRecord>> claims,
    Set<Member<StoredRecord>> resumable,
    List<Member<Boolean>> completions,
    List<Step> steps) {
  /** A larger record is written or read by itself, so that it does not hold up the others. */
  public static final int LARGEST_DATA = 16 << 10;

  /** The entry of a step. */
  public record Step(Member<Boolean> member, int number) implements WaitingCalls.Call {}

  List<Member<?>> members() {
    List<Member<?>> all = new ArrayList<>(completions);
    all.addAll(claims);
    steps.forEach(step -> all.add(step.member()));
    return all;
  }
}

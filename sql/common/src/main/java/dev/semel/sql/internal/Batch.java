package dev.semel.sql.internal;

import dev.semel.store.StoredRecord;
import java.util.ArrayList;
import java.util.List;

/**
 * Calls that are sent together. Each key stands once, and each list is in the order of its keys, so
 * the batches of two nodes cannot deadlock.
 */
public record Batch(List<Claim> claims, List<Member<Boolean>> completions, List<Step> steps) {
  /** A larger record is written or read by itself, so that it does not hold up the others. */
  public static final int LARGEST_DATA = 16 << 10;

  /** What a claim leaves if its key has no record. */
  public enum Leaves {
    RUN,
    RUN_WITH_STEPS,
    COMPLETED_RECORD
  }

  /** A call that makes a record unless there is one, and gets whichever is there. */
  public record Claim(Member<StoredRecord> member, Leaves leaves) implements WaitingCalls.Call {
    public boolean completes() {
      return leaves == Leaves.COMPLETED_RECORD;
    }

    /** The record, if this call has made it. */
    public StoredRecord made() {
      return new StoredRecord(
          completes() ? StoredRecord.State.COMPLETED : StoredRecord.State.RUNNING,
          member.lease().owner(),
          member.data());
    }
  }

  /** The entry of a step. */
  public record Step(Member<Boolean> member, int number) implements WaitingCalls.Call {}

  List<Member<?>> members() {
    List<Member<?>> all = new ArrayList<>(completions);
    claims.forEach(claim -> all.add(claim.member()));
    steps.forEach(step -> all.add(step.member()));
    return all;
  }
}

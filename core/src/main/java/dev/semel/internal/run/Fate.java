package dev.semel.internal.run;

import dev.semel.internal.run.Report.End;
import dev.semel.internal.run.Report.Word;

/**
 * What the end of a run does to its key. {@link #of} is the whole rule, for requests and
 * operations.
 *
 * <p>A freed key runs again. So once the handler has begun, only its own word frees the key: no
 * status that an exception was mapped to, and no exception's type, shows that nothing happened.
 */
public enum Fate {
  /** Retries get the answer again. */
  STORE,
  /** The same, but the answer does not show what was done, so the run is listed for an operator. */
  STORE_IN_DOUBT,
  /** The record is removed, and a retry runs. An earlier run's doubt stays as it was. */
  FREE,
  /**
   * The run is listed. Retries get {@code outcome-unknown}, unless {@link Move#next} lets one go
   * on.
   */
  DOUBT,
  /** The run's writes are undone with its record, and a retry runs. */
  ROLL_BACK;

  /** The first line that applies gives the fate. */
  public static Fate of(Report said, Progress steps, Policy policy) {
    if (policy.transactional()) return commits(said, policy) ? STORE : ROLL_BACK;
    if (said.word() == Word.UNKNOWN || said.end() == End.CUT_OFF) return DOUBT;
    if (steps != Progress.NONE) return afterSteps(said, steps, policy);
    if (didNothing(said, policy)) return FREE;
    return ofAnswer(said, policy);
  }

  /** Every reason to free a key, apart from a rollback. */
  private static boolean didNothing(Report said, Policy policy) {
    if (said.word() == Word.RELEASED) return true;
    // A success is kept even so, since an interceptor or an aspect may have done the work.
    if (!said.began()) return said.end() != End.RETURNED || said.status() >= 300;
    // A client cannot replace a key that comes from fields, so its corrected request needs this
    // one.
    boolean correctable = policy.key() == Policy.KeySource.FIELDS && said.status() / 100 == 4;
    return switch (said.end()) {
      case RETURNED -> correctable || policy.retryable().has(said.status());
      case THREW -> correctable || policy.retryable().hasClassOf(said.status());
      case ESCAPED -> policy.retryable().hasClassOf(said.status());
      case OVERRULED, UNDONE, CUT_OFF -> false;
    };
  }

  private static boolean commits(Report said, Policy policy) {
    return said.end() == End.RETURNED && said.status() < 500 && !didNothing(said, policy);
  }

  /** The key stays taken, and the question is whether the answer settles the run. */
  private static Fate ofAnswer(Report said, Policy policy) {
    if (said.end() == End.ESCAPED || said.end() == End.UNDONE) return DOUBT;
    // The client of a retryable refusal may be waiting to try again, which somebody must see to.
    if (said.status() < 500 && !policy.retryable().has(said.status())) return STORE;
    return policy.rerun() || policy.resumes() ? DOUBT : STORE_IN_DOUBT;
  }

  /** A step may have taken effect, so the key is never freed. */
  private static Fate afterSteps(Report said, Progress steps, Policy policy) {
    if (steps == Progress.FAILED_FOR_GOOD) return said.status() < 500 ? STORE : STORE_IN_DOUBT;
    boolean succeeded = said.end() == End.RETURNED && said.status() < 400;
    if (steps == Progress.STOPPED || (steps == Progress.UNFINISHED && !succeeded)) return DOUBT;
    // Such a failure is about this try. It says nothing of the steps, which a later try may finish.
    boolean turnedAway = said.end() != End.RETURNED || steps == Progress.BEGUN_EARLIER;
    if (policy.resumes() && (didNotBegin(said) || (turnedAway && !succeeded))) return DOUBT;
    return ofAnswer(said, policy);
  }

  private static boolean didNotBegin(Report said) {
    return !said.began() && said.status() >= 300;
  }
}

package dev.semel.spring.test;

import dev.semel.Decision;

/**
 * Steers Semel in a test, on any store. With {@code semel.enabled=false} its calls do nothing.
 * Semel implements this, and may add methods.
 */
public interface SemelTester {
  /** Forgets every key that this application context has seen, and any forced decision or cut. */
  void clear();

  /**
   * Gives the next guarded request or operation this refusal, without running it or asking the
   * store.
   *
   * @throws IllegalArgumentException unless it is {@code IN_PROGRESS}, {@code KEY_REUSED}, {@code
   *     DUPLICATE}, {@code STORE_UNAVAILABLE}, {@code OUTCOME_UNKNOWN} or {@code RECORD_UNREADABLE}
   */
  void forceNext(Decision decision);

  /**
   * Stops the next resumable run that reaches this step, before the step begins. As after a crash,
   * it takes no further step and stores no result. Its caller gets an exception, and its client a
   * 503. The run waits for {@link #resume}, or for a retry with its key.
   */
  void cutOffBefore(String step);

  /**
   * The same, once the step's work is done and before its result is stored. Writes in its
   * transaction are rolled back.
   */
  void cutOffDuring(String step);

  /** The same, once the step is done and its result is stored. */
  void cutOffAfter(String step);

  /**
   * Resumes the operations that were cut off as another node would, in the background and from
   * their stored arguments. It returns when each has finished, been refused for good, or been cut
   * off again.
   *
   * @throws IllegalStateException if a run fails or waits for an operator, if none was cut off, or
   *     if one is a request's own, which only its retry resumes
   */
  void resume();
}

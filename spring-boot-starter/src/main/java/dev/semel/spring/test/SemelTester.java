package dev.semel.spring.test;

import dev.semel.Decision;

/**
 * Steers Semel in a test, on any store. With {@code semel.enabled=false} its calls do nothing.
 * Semel implements this, and may add methods.
 */
public interface SemelTester {
  /** Forgets every key that this application context has seen, and any forced decision. */
  void clear();

  /**
   * Gives the next guarded request or operation this refusal, without running it or asking the
   * store.
   *
   * @throws IllegalArgumentException unless it is {@code IN_PROGRESS}, {@code KEY_REUSED}, {@code
   *     DUPLICATE}, {@code STORE_UNAVAILABLE}, {@code OUTCOME_UNKNOWN} or {@code RECORD_UNREADABLE}
   */
  void forceNext(Decision decision);
}

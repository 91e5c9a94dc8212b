package dev.semel;

/** What an operator may know of a step. Semel implements this, and may add methods. */
public interface StepStatus {
  /** The name that the code gave it. */
  String name();

  /** The UUID that it was given, under which other services know its call. */
  String key();

  /** True if its result is stored. */
  boolean isDone();

  /**
   * True if it has begun, and nobody knows what it did. A step that is neither done, in doubt nor
   * started threw, and the run went on without it.
   */
  boolean isInDoubt();

  /** True for an idempotent step that has begun and has no result. The next try repeats it. */
  boolean isStarted();
}

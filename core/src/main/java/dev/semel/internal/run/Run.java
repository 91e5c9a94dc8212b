package dev.semel.internal.run;

import dev.semel.Attempt;
import dev.semel.CommitException;
import dev.semel.Decision;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Result;

/** The right to run a handler. Only the first end counts. */
public sealed interface Run permits LeasedRun, TransactionalRun {
  Attempt attempt();

  /** The time until {@code max-run}; negative once it has passed. */
  long nanosLeft();

  /**
   * Stores the result for duplicates, unless the handler has released its key.
   *
   * @throws CommitException if the run is transactional, and the result must not be given out
   */
  void complete(Result result);

  /** Tells the listeners what the caller is answered in place of the run's own answer. */
  default void report(Decision decision) {}

  /** Frees the key, as this run did nothing or can undo it. */
  void release();

  /** Ends a run that failed. Unless it can be undone, nobody knows what it did. */
  void abandon(Loss loss);
}

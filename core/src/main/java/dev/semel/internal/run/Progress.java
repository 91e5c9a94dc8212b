package dev.semel.internal.run;

/**
 * How far a run's steps have come when it ends. A call of a resumable operation counts as a step.
 */
public enum Progress {
  /** No try has reached a step. */
  NONE,
  /** An earlier try may have begun one, and this try has reached none. */
  BEGUN_EARLIER,
  /** This try has reached one, and left none unfinished. */
  BEGUN,
  /** The last one threw, or an operation that the run has called will be resumed. */
  UNFINISHED,
  /** One is in doubt or unconfirmed, or an operation is busy, so the run must not finish. */
  STOPPED,
  /** The run has thrown an exception that ends it for good, and has left nothing unfinished. */
  FAILED_FOR_GOOD
}

package dev.semel;

/**
 * An operator has cancelled the run under this key, and its undos have run. It ends a run as a
 * {@code failOn} exception does.
 */
public final class RunCancelledException extends RuntimeException {
  /** Makes the exception. */
  public RunCancelledException() {
    super("An operator has cancelled the run");
  }
}

package dev.semel.internal.http;

import org.jspecify.annotations.Nullable;

/**
 * What is known of a run beyond its response. A framework fills it in. Without one the handler
 * counts as begun, and its response as its own word.
 */
public class RunReport {
  /** Where an exception came from. */
  public enum Failure {
    /** The application's code threw it. */
    THROWN,
    /** The application threw it to deny access, which an outer filter answers with 401 or 403. */
    DENIAL,
    /** The framework denied a call that the handler made, perhaps after other work. */
    DENIED_MIDWAY,
    /** The handler had returned, and then the framework failed, or denied the result. */
    AFTER_RETURN,
    /** The framework will take it for a client that has hung up, and answer nothing. */
    TAKEN_FOR_HANG_UP
  }

  private volatile boolean notBegun;
  private volatile boolean refusedBySemel;
  private volatile @Nullable Failure failure;
  private volatile @Nullable Throwable exception;

  public void notBegun() {
    notBegun = true;
  }

  public void begun() {
    notBegun = false;
  }

  public void failed(Failure kind, @Nullable Throwable cause) {
    failure = kind;
    exception = cause;
  }

  /** The handler was called again, and this time returned. */
  public void recovered() {
    failure = null;
  }

  public boolean hasFailed() {
    return failure != null;
  }

  /** The response is a refusal that Semel has written, such as that of a busy lock. */
  public void refusedBySemel() {
    refusedBySemel = true;
  }

  boolean isRefusedBySemel() {
    return refusedBySemel;
  }

  public boolean neverBegan() {
    return notBegun;
  }

  public boolean failedAs(Failure kind) {
    return failure == kind;
  }

  public @Nullable Throwable exception() {
    return exception;
  }
}

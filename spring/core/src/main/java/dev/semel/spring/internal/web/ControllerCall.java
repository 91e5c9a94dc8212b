package dev.semel.spring.internal.web;

import dev.semel.internal.http.RunReport;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;

/**
 * One request's call of a controller method that has aspects. It tells the method's own result from
 * what an aspect makes of it, since only the first may free the key.
 */
public final class ControllerCall {
  private final RunReport report;
  private final boolean isFirst;

  /** Guarded by this. Null until the method has given its result. */
  private @Nullable Integer returnedStatus;

  /** Guarded by this. A method that is still at work on another thread no longer decides. */
  private boolean answerIsChosen;

  /** Guarded by this. */
  private boolean entered;

  /** Guarded by this. The aspects that could call the method unseen, and have not proceeded. */
  private int unseen;

  /**
   * @param isFirst false if other work has come first, so that the run has begun in any case
   */
  public ControllerCall(RunReport report, boolean isFirst) {
    this.report = report;
    this.isFirst = isFirst;
  }

  /** Spring is about to answer this exception, which may be the method's or a later one. */
  public synchronized void failed(Throwable failure) {
    answerIsChosen = true;
    if (returnedStatus != null) {
      report.overruled(failure);
    } else {
      report.threw(failure);
    }
  }

  /** The same for an exception of work that the method has only started, as with a Callable. */
  public synchronized void failedLater(Throwable failure) {
    answerIsChosen = true;
    report.threw(failure);
  }

  /** Calls the aspects, which come before the method. */
  @Nullable Object aroundAspects(MethodInvocation aspects) throws Throwable {
    if (isFirst) {
      report.notBegun();
    }
    return Results.watch(aspects.proceed(), aspects.getMethod(), this::answered, failure -> {});
  }

  /** The next aspect could call the method by itself, as by reflection. */
  synchronized void mayBeginUnseen() {
    report.enter();
    unseen++;
  }

  /** That aspect has proceeded instead. It may do so more than once. */
  synchronized void passedOn() {
    unseen = Math.max(0, unseen - 1);
    if (isFirst && !entered && unseen == 0) {
      report.notBegun();
    }
  }

  /**
   * Calls the method itself, on whichever thread the aspects have chosen. It may do work before it
   * returns a publisher, so it has begun even if nobody subscribes.
   */
  @Nullable Object aroundMethod(MethodInvocation method) throws Throwable {
    synchronized (this) {
      report.enter();
      entered = true;
    }
    try {
      return Results.watch(method.proceed(), method.getMethod(), this::returned, this::threw);
    } catch (Throwable e) {
      threw(e);
      throw e;
    }
  }

  private synchronized void returned(@Nullable Object result) {
    if (!answerIsChosen) {
      returnedStatus = statusOf(result);
      report.returned();
    }
  }

  /** An aspect may swallow the exception, and then Spring does not hear of it. */
  private synchronized void threw(Throwable failure) {
    if (!answerIsChosen) {
      returnedStatus = null;
      report.threw(failure);
    }
  }

  /** A refusal that the method has not returned itself, such as a fallback's, is not its word. */
  private synchronized void answered(@Nullable Object result) {
    int status = statusOf(result);
    if (status < 400 || (returnedStatus != null && returnedStatus == status)) {
      return;
    }
    answerIsChosen = true;
    if (!report.hasFailed()) {
      report.overruled(null);
    }
  }

  /** Any other kind of result gets its status later, from an annotation or the response. */
  private static int statusOf(@Nullable Object result) {
    return result instanceof ResponseEntity<?> entity ? entity.getStatusCode().value() : 200;
  }
}

package dev.semel.internal.http;

import dev.semel.internal.http.RunFacts.Author;
import dev.semel.internal.http.RunFacts.End;
import dev.semel.internal.http.RunFacts.Steps;

/**
 * What the end of a run does to its key. Only {@link #of} chooses it. The engine may still fail to
 * carry it out: a commit can fail, and freeing a key leaves an earlier run's doubt in place.
 */
public enum KeyFate {
  /** Retries get the answer again. */
  STORE,
  /** The same, but the answer is a 5xx for an exception, so the run is listed as unsettled. */
  STORE_IN_DOUBT,
  /** A retry runs. */
  FREE,
  /**
   * Retries get {@code outcome-unknown}, unless a reconciler, {@code rerun} or {@code resume} lets
   * one run.
   */
  DOUBT,
  /** The run's writes are undone, and a retry runs. */
  ROLL_BACK;

  private static final int LOCKED = 423;

  /** The first line that applies gives the fate. */
  public static KeyFate of(RunFacts run, Route route) {
    if (route.isTransactional()) return commits(run, route) ? STORE : ROLL_BACK;
    if (run.end() == End.CUT_OFF || run.declaredUnknown()) return DOUBT;
    if (run.steps() != Steps.NONE) return afterSteps(run, route);
    if (run.released()) return FREE;
    if (hadNothingToActOn(run)) return FREE;
    if (run.end() == End.THREW) return DOUBT;
    if (saysNothingHappened(run, route)) return FREE;
    if (run.end() == End.DENIED) return run.author() == Author.FRAMEWORK_MIDWAY ? STORE : DOUBT;
    return ofAnswer(run, route);
  }

  /** A step may have taken effect, so the key is never freed. */
  private static KeyFate afterSteps(RunFacts run, Route route) {
    if (run.steps() == Steps.FAILED_FOR_GOOD) return STORE;
    if (run.steps() == Steps.STOPPED || run.end() == End.THREW || run.end() == End.DENIED)
      return DOUBT;
    boolean succeeded = run.end() == End.ANSWERED && run.status() < 400;
    if (run.steps() == Steps.UNFINISHED && !succeeded) return DOUBT;
    if (!route.resumes()) return ofAnswer(run, route);
    if (run.end() == End.EXCEPTION_ANSWERED || hadNothingToActOn(run)) return DOUBT;
    // Such a refusal is about this try, and says nothing of the steps.
    boolean turnedAway =
        run.steps() == Steps.BEGUN_EARLIER || route.retryableStatuses.contains(run.status());
    return !succeeded && turnedAway ? DOUBT : ofAnswer(run, route);
  }

  private static KeyFate ofAnswer(RunFacts run, Route route) {
    if (run.status() < 500) return STORE;
    if (route.rerunsLostRuns() || route.resumes()) return DOUBT;
    return run.end() == End.EXCEPTION_ANSWERED ? STORE_IN_DOUBT : STORE;
  }

  private static boolean commits(RunFacts run, Route route) {
    return run.end() == End.ANSWERED
        && run.author() == Author.APPLICATION
        && run.status() < 500
        && !run.released()
        && !hadNothingToActOn(run)
        && !saysNothingHappened(run, route);
  }

  /**
   * True if the handler never began or had no upload, and the request failed. A success is still
   * stored, since an interceptor or a filter may have done the work.
   */
  private static boolean hadNothingToActOn(RunFacts run) {
    return switch (run.start()) {
      case BEGAN -> false;
      case NEVER_BEGAN -> run.end() != End.ANSWERED || run.status() >= 300;
      case WITHOUT_UPLOAD -> run.end() == End.THREW || run.status() >= 400;
    };
  }

  private static boolean saysNothingHappened(RunFacts run, Route route) {
    int status = run.status();
    boolean listed = route.retryableStatuses.contains(status);
    // A 4xx frees a field or hashed key, because its client cannot choose a new one.
    boolean correctable =
        status / 100 == 4 && run.key() != Key.Source.HEADER && run.end() != End.DENIED;
    return switch (run.author()) {
      case APPLICATION -> listed || correctable || (status == 503 && run.retryAfter());
      // A lock that cannot be checked counts like one that is busy.
      case SEMEL -> listed || (status == 503 && route.retryableStatuses.contains(LOCKED));
      case FRAMEWORK_MIDWAY, FRAMEWORK_AFTERWARDS -> false;
    };
  }
}

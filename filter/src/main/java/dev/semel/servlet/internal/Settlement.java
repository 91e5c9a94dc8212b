package dev.semel.servlet.internal;

import dev.semel.internal.engine.Loss;
import dev.semel.internal.engine.Policy;
import dev.semel.internal.engine.Run;
import dev.semel.servlet.internal.HandlerReport.Failure;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides what a response means for its key: stored, freed, or in doubt. A key is freed only if the
 * handler never began, or the application says that nothing happened.
 */
record Settlement(
    Run run, Route route, Key key, Policy policy, HandlerReport report, Framework framework) {
  private static final Logger log = LoggerFactory.getLogger(Settlement.class);
  private static final int FORBIDDEN = 403;
  private static final int LOCKED = 423;

  /**
   * Ends the run on the handler's response.
   *
   * @param uploadRefused whether the handler was denied its upload, and so had nothing to act on
   * @param dispatched whether the response comes from an async dispatch
   */
  void answered(StoredResponse response, boolean whole, boolean uploadRefused, boolean dispatched) {
    int status = response.status();
    if ((report.neverBegan() && (status >= 300 || report.hasFailed()))
        || (uploadRefused && status >= 400)) {
      run.release();
    } else if (meansNothingHappened(response, dispatched)) {
      if (report.isRefusedBySemel() || status == LOCKED || report.failedAs(Failure.DENIAL)) {
        reportFreedKey(status);
      }
      run.release();
    } else if ((policy.rerun() || policy.transactional()) && status >= 500) {
      run.abandon(Loss.SERVER_ERROR);
    } else {
      run.complete(ResponseCodec.result(response, whole));
    }
  }

  /** An exception has left the framework. A denial counts as the 403 that it is about to become. */
  void threw(Throwable failure) {
    if (!report.hasFailed()) {
      report.failed(framework.kindOf(failure), failure);
    }
    if (report.neverBegan()) {
      run.release();
    } else if (report.failedAs(Failure.DENIAL) && route.retryableStatuses.contains(FORBIDDEN)) {
      reportFreedKey(FORBIDDEN);
      run.release();
    } else if (report.failedAs(Failure.DENIED_MIDWAY)) {
      run.complete(ResponseCodec.result(StoredResponse.error(FORBIDDEN), true));
    }
  }

  void failed(Loss loss, boolean uploadRefused) {
    if (uploadRefused && loss == Loss.EXCEPTION) {
      run.release();
    } else {
      run.abandon(loss);
    }
  }

  private boolean meansNothingHappened(StoredResponse response, boolean dispatched) {
    int status = response.status();
    // A security filter can deny the dispatch that only reports work which is already done.
    boolean deniedAfterWork = dispatched && (status == 401 || status == FORBIDDEN);
    if (deniedAfterWork
        || report.failedAs(Failure.DENIED_MIDWAY)
        || report.failedAs(Failure.AFTER_RETURN)) {
      return false;
    }
    if (route.retryableStatuses.contains(status)) {
      return true;
    }
    if (report.isRefusedBySemel()) {
      // A lock that cannot be checked counts like one that is busy.
      return status == 503 && route.retryableStatuses.contains(LOCKED);
    }
    // Only a header's key can be replaced by the client, so any other must survive a correction.
    return (status == 503 && response.header("Retry-After") != null)
        || (status / 100 == 4 && key.source() != Key.Source.HEADER);
  }

  private void reportFreedKey(int status) {
    if (!policy.transactional() && route.isFirstFreedKey()) {
      log.warn(
          "A refusal with {} from inside the handler on {} has freed its key, so a retry runs the"
              + " handler again. Take locks and check rights before any side effect, or leave {}"
              + " out of retryable-statuses to keep the key. This is logged once for each route.",
          status,
          route.name(),
          status == 503 ? LOCKED : status);
    }
  }
}

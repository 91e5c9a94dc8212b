package dev.semel.servlet.internal;

import dev.semel.internal.engine.Loss;
import dev.semel.internal.engine.Policy;
import dev.semel.internal.engine.Run;

/** Decides what a response means for its key: stored, freed, or in doubt. */
record Settlement(Run run, Route route, Key key, Policy policy, Framework framework) {

  /**
   * Ends the run on the handler's response.
   *
   * @param uploadRefused whether the handler was denied its upload, and so had nothing to act on
   * @param dispatched whether the response comes from an async dispatch
   */
  void answered(StoredResponse response, boolean whole, boolean uploadRefused, boolean dispatched) {
    int status = response.status();
    // A security filter can deny the dispatch that only reports work which is already done.
    boolean deniedAfterWork = dispatched && (status == 401 || status == 403);
    if ((uploadRefused && status >= 400) || (meansNothingHappened(response) && !deniedAfterWork)) {
      run.release();
    } else if ((policy.rerun() || policy.transactional()) && status >= 500) {
      run.abandon(Loss.SERVER_ERROR);
    } else {
      run.complete(ResponseCodec.result(response, whole));
    }
  }

  /** A denial by exception counts as the 403 that it is about to become. */
  void threw(Throwable failure) {
    if (framework.isDenial(failure) && route.retryableStatuses.contains(403)) {
      run.release();
    }
  }

  void failed(Loss loss, boolean uploadRefused) {
    if (uploadRefused && loss == Loss.EXCEPTION) {
      run.release();
    } else {
      run.abandon(loss);
    }
  }

  private boolean meansNothingHappened(StoredResponse response) {
    int status = response.status();
    // Only a header's key can be replaced by the client, so any other must survive a correction.
    return route.retryableStatuses.contains(status)
        || (status == 503 && response.header("Retry-After") != null)
        || (status / 100 == 4 && key.source() != Key.Source.HEADER);
  }
}

package dev.semel.internal.http;

import dev.semel.internal.run.Report;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What a framework sees of a handler while it runs. Without one, the handler counts as begun, and
 * its response as returned.
 */
public class RunReport {
  private enum Start {
    BEGUN,
    NOT_BEGUN,
    /** The run has been reported as never begun, so it must not begin late. */
    BARRED
  }

  private final AtomicReference<Start> start = new AtomicReference<>(Start.BEGUN);
  private volatile Report.End end = Report.End.RETURNED;
  private volatile @Nullable Throwable exception;

  /** Null unless a framework tells the handler's own status from what later code makes of it. */
  private volatile @Nullable Integer ownStatus;

  /** It is known that the handler's own code has not been entered. */
  public void notBegun() {
    start.compareAndSet(Start.BEGUN, Start.NOT_BEGUN);
  }

  /**
   * The handler's own code is about to be entered. Throws if it must not be, as its key is free
   * again.
   */
  public void enter() {
    if (start.updateAndGet(now -> now == Start.BARRED ? now : Start.BEGUN) == Start.BARRED) {
      throw new IllegalStateException("The request has failed, so its handler may no longer begin");
    }
  }

  public boolean hasBegun() {
    return start.get() == Start.BEGUN;
  }

  /**
   * The response will be an answer to this exception. It is null where the handler has caught it.
   */
  public void threw(@Nullable Throwable thrown) {
    end = Report.End.THREW;
    exception = thrown;
  }

  /** The same for an exception that came after the handler had returned. */
  public void overruled(@Nullable Throwable thrown) {
    end = Report.End.OVERRULED;
    exception = thrown;
  }

  /** The handler has returned, perhaps on a second call after it had thrown. */
  public void returned() {
    end = Report.End.RETURNED;
    exception = null;
  }

  /** The status that the handler has given so far. Any other in the response is not its word. */
  public void gave(int status) {
    ownStatus = status;
  }

  /** The response has a status that frees the key, if it is the handler's. */
  void mayFreeKeyWith(int status) {
    Integer own = ownStatus;
    if (own != null && own != status && !hasFailed() && hasBegun()) {
      overruled(null);
    }
  }

  public boolean hasFailed() {
    return end != Report.End.RETURNED;
  }

  public @Nullable Throwable exception() {
    return exception;
  }

  /** The report on a response with this status. */
  Report answered(int status) {
    // Spring finds that no type is acceptable only when it writes what the handler has returned.
    Report.End how = hasFailed() && status == 406 ? Report.End.OVERRULED : end;
    return new Report(how, beganBefore(!hasFailed() && status < 300), status, exception);
  }

  /**
   * The report on a run that has no response. A server answers the handler's exception with 500.
   */
  Report unanswered(Report.End how) {
    return new Report(
        how, beganBefore(false), end == Report.End.THREW ? 500 : Report.NO_STATUS, exception);
  }

  /**
   * An aspect may hand the call to another thread. That may go on after a success, but not after a
   * failure.
   */
  private boolean beganBefore(boolean succeeded) {
    if (!succeeded) {
      start.compareAndSet(Start.NOT_BEGUN, Start.BARRED);
    }
    return hasBegun();
  }
}

package dev.semel.internal.run;

import dev.semel.internal.record.Loss;
import org.jspecify.annotations.Nullable;

/**
 * What a front end has seen of a run's end. It holds facts, and {@link Fate#of} decides.
 *
 * @param began false only if it is known that the handler's own code was never entered
 * @param status of the answer, or {@link #NO_STATUS} if there is none, as for an operation
 * @param exception what the handler or its framework threw, if that is known
 */
public record Report(End end, boolean began, int status, @Nullable Throwable exception, Word word) {
  public static final int NO_STATUS = 0;

  /** How the handler ended. */
  public enum End {
    /** It gave its answer, as far as the front end can tell. */
    RETURNED,
    /** It threw, and the exception has been turned into an answer. */
    THREW,
    /** It threw or failed otherwise, and nothing has answered that yet. */
    ESCAPED,
    /** It had done its work, and then the framework failed, or denied its result. */
    OVERRULED,
    /** It returned within its caller's transaction, which was then rolled back. */
    UNDONE,
    /** The request is over, but the handler may still be at work. */
    CUT_OFF
  }

  /** What the handler has said through its {@code Attempt}. The run itself fills this in. */
  public enum Word {
    NONE,
    RELEASED,
    UNKNOWN
  }

  public Report(End end, boolean began, int status, @Nullable Throwable exception) {
    this(end, began, status, exception, Word.NONE);
  }

  /** The end of an operation's work that has not thrown. */
  public static Report of(End end) {
    return new Report(end, true, NO_STATUS, null);
  }

  public static Report escaped(@Nullable Throwable exception) {
    return new Report(End.ESCAPED, true, NO_STATUS, exception);
  }

  Report with(Word given) {
    return new Report(end, began, status, exception, given);
  }

  /** HTTP tells a client to repeat the request at another address. */
  boolean isRedirect() {
    return status == 307 || status == 308;
  }

  /** The reason to record if the run ends in doubt. */
  Loss loss() {
    return switch (end) {
      case RETURNED, THREW, OVERRULED -> status >= 500 ? Loss.SERVER_ERROR : Loss.EXCEPTION;
      case ESCAPED -> Loss.EXCEPTION;
      case UNDONE -> Loss.ROLLED_BACK;
      case CUT_OFF -> Loss.CUT_OFF;
    };
  }
}

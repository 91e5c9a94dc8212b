package dev.semel.internal.run;

import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.RunNote;
import dev.semel.store.StoredRecord;

/** What a call gets when its key has a record. {@link #next} is the whole rule. */
public enum Move {
  /** The key belongs to another request. */
  KEY_REUSED,
  /** The record is that of a redirect, which this request follows. It has a record of its own. */
  FOLLOW,
  IN_PROGRESS,
  REPLAY,
  /** The run has finished, and this call may not have its result. */
  DUPLICATE,
  /** The run is in doubt, and stays so. */
  UNKNOWN,
  /** The application's reconciler is asked what the run in doubt did. */
  ASK,
  RERUN,
  RESUME;

  /** How a call compares with the one that made a record. */
  public enum Likeness {
    SAME,
    OTHER_REQUEST,
    /** It is what a client sends when it follows the record's redirect. */
    REDIRECTED
  }

  /**
   * A record as one call sees it.
   *
   * @param state is running for as long as this node renews its lease, or sends its end
   */
  public record Found(StoredRecord.State state, Entry entry, Likeness likeness) {}

  /**
   * The first line that applies gives the move.
   *
   * @param canAsk whether the call comes with a reconciler
   * @param liveHere whether the record's handler is still at work on this node, as past {@code
   *     max-run}
   */
  public static Move next(Found found, Call call, boolean canAsk, boolean liveHere) {
    if (found.likeness() == Likeness.REDIRECTED) return FOLLOW;
    if (found.likeness() == Likeness.OTHER_REQUEST) return KEY_REUSED;
    return switch (found.state()) {
      case RUNNING -> IN_PROGRESS;
      case COMPLETED ->
          canAsk && mayAskAbout(found.entry(), call) && found.entry().error() != null
              ? ASK
              : stored(found.entry(), call);
      case LAPSED -> {
        Move move = lapsed(found.entry(), call, canAsk);
        yield liveHere && move != UNKNOWN ? IN_PROGRESS : move;
      }
    };
  }

  /** What a completed record gives, unless a reconciler knows better. */
  static Move stored(Entry entry, Call call) {
    RunNote.StoredError error = entry.error();
    if (error != null && error.dropped()) return UNKNOWN;
    return call.sender().replayable() ? REPLAY : DUPLICATE;
  }

  /**
   * What a lapsed record gives. A resumable run is never started over, by a reconciler or by {@code
   * rerun}.
   */
  static Move lapsed(Entry entry, Call call, boolean canAsk) {
    RunNote note = entry.note();
    if (note != null && note.resumption() != null) {
      return call.policy().resumes() && !note.declared() ? RESUME : UNKNOWN;
    }
    if (canAsk && mayAskAbout(entry, call)) return ASK;
    return call.policy().rerun() && entry.error() == null && !mayStillAct(entry) ? RERUN : UNKNOWN;
  }

  /** A handler that was cut off may still be at work, so nobody can say that it did nothing. */
  static boolean mayStillAct(Entry unfinished) {
    return unfinished.unfinished().loss() == Loss.CUT_OFF;
  }

  private static boolean mayAskAbout(Entry entry, Call call) {
    return entry.error() == null || call.policy().reconcileErrors();
  }
}

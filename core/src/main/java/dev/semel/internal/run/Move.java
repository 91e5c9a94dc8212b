package dev.semel.internal.run;

import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.RunNote;
import dev.semel.store.StoredRecord;

/** What a call gets when its key has a record. {@link #next} is the whole rule. */
public enum Move {
  /** The key belongs to another request. */
  KEY_REUSED,
  /** The call is decided again, by the record that this one leads to. */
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
    if (found.likeness() == Likeness.ELSEWHERE) return FOLLOW;
    if (found.likeness() == Likeness.OTHER_REQUEST) return KEY_REUSED;
    Entry entry = found.entry();
    boolean isOwn = found.likeness() != Likeness.UNSURE;
    return switch (found.state()) {
      case RUNNING -> IN_PROGRESS;
      case COMPLETED ->
          isOwn && canAsk && entry.error() != null && mayAskAbout(entry, call)
              ? ASK
              : stored(entry, call, found.likeness());
      case LAPSED -> {
        Move move = isOwn ? lapsed(entry, call, canAsk) : UNKNOWN;
        yield liveHere && move != UNKNOWN ? IN_PROGRESS : move;
      }
    };
  }

  /** What a completed record gives, unless a reconciler knows better. */
  static Move stored(Entry entry, Call call, Likeness likeness) {
    boolean replays = likeness == Likeness.SAME && call.sender().replays() != Sender.Replays.NEVER;
    RunNote.StoredError error = entry.error();
    if (error != null && (error.dropped() || !replays)) return UNKNOWN;
    return replays ? REPLAY : DUPLICATE;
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

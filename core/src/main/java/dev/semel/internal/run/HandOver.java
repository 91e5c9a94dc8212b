package dev.semel.internal.run;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.RunNote;
import dev.semel.store.StoredRecord;

/**
 * A request with {@code unknown-outcome=delegate} only calls an operation, and that is what
 * operators see. A store lists every lapsed record. So between its tries such a request is parked:
 * its record is completed, with its note and no response, and its retry reopens it.
 */
public final class HandOver {
  private HandOver() {}

  /** Whether an entry is that of such a request which is unfinished, and is not to be listed. */
  public static boolean isWaiting(Entry entry) {
    RunNote note = entry.note();
    return note != null
        && !note.declared()
        && note.resumption() != null
        && note.resumption().kind() == Resumption.Kind.DELEGATING;
  }

  /** The state that a record counts as. */
  public static StoredRecord.State stateOf(StoredRecord found, Entry opened) {
    return found.state() == StoredRecord.State.COMPLETED && isWaiting(opened)
        ? StoredRecord.State.LAPSED
        : found.state();
  }

  /** A parked entry as it was before, and any other as it is. */
  public static Entry unparked(Entry opened) {
    return isWaiting(opened) && !(opened.content() instanceof Entry.Unfinished)
        ? opened.with(new Entry.Unfinished(Loss.SILENCE, requireNonNull(opened.note()).keep()))
        : opened;
  }

  static Entry parked(Entry unfinished) {
    return unfinished.with(Entry.Finished.EMPTY);
  }
}

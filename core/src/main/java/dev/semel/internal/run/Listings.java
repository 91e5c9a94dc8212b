package dev.semel.internal.run;

import dev.semel.internal.Digest;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.RunNote;
import dev.semel.store.Listing;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * Who follows an unsettled record up, and when. It depends only on the entry, so all nodes agree.
 */
public final class Listings {
  /** The queue of the stored 5xx whose bodies are to be dropped. */
  public static final String BODIES = "bodies";

  private Listings() {}

  /** The queue of one operation, which only the nodes that have it read. */
  public static String queueOf(String operation) {
    return Digest.base64(new Digest().add("resume").add(operation).finish());
  }

  public static Listing of(Entry entry) {
    RunNote note = entry.note();
    if (note == null) {
      return unknown();
    }
    Resumption resumption = note.resumption();
    if (resumption != null && resumption.pause() != null) {
      return new Listing(note.startedAt(), queueOf(note.route()), resumption.pause());
    }
    return new Listing(note.startedAt(), null, Duration.ZERO);
  }

  /** For a record of format 1, or one that this node cannot read. */
  public static Listing unknown() {
    return new Listing(null, null, Duration.ZERO);
  }

  static Listing bodyOf(Instant startedAt, RunNote.StoredError error, Instant now) {
    Duration left = Duration.between(now, error.at().plus(error.retention()));
    return new Listing(startedAt, BODIES, Collections.max(List.of(left, Duration.ofMillis(1))));
  }
}

package dev.semel.redis;

import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run's keys held at one moment. A record that cannot be read counts as absent.
 *
 * @param record for one that has expired before its loss was reported, its copy
 * @param note null unless the run is listed
 * @param ttl in milliseconds, as is {@code retention}; 0 if the record has expired
 */
record Finding(@Nullable StoredRecord record, @Nullable Note note, long ttl, long retention) {
  private static final Finding NOTHING = new Finding(null, null, 0, 0);

  /** With as much of the record's data as a list has. */
  static Request<Finding> of(RecordId id) {
    return ask(id, UnsettledRun.HEAD);
  }

  /** Leaves the record's data out. */
  static Request<Finding> withoutData(RecordId id) {
    return ask(id, 0);
  }

  boolean isRunning() {
    return record != null && record.state() == StoredRecord.State.RUNNING;
  }

  /** A lock, which has no retention, counts as lapsed for its last millisecond. */
  boolean isLost() {
    return record != null
        && record.state() == StoredRecord.State.LAPSED
        && (note == null || !note.isReported())
        && retention > 0;
  }

  long leaseLeft() {
    return Math.max(ttl - retention, 0);
  }

  private static Request<Finding> ask(RecordId id, int bytes) {
    return RedisIndex.onRun("peek", id, 0, Lua.number(bytes))
        .map(Finding::read)
        .orElse(failure -> Failures.ofReply(failure) == StoreException.Kind.UNREADABLE, NOTHING);
  }

  private static Finding read(Script.Reply reply) {
    List<Object> items = reply.items();
    StoredRecord record = reply.record().orElse(null);
    if (record != null) {
      Note note = Note.read((byte[]) items.get(2));
      return new Finding(record, note, (Long) items.get(3), (Long) items.get(4));
    }
    var copy = (byte[]) items.get(1);
    return copy.length == 0
        ? NOTHING
        : new Finding(Layout.read(StoredRecord.State.LAPSED, copy), null, 0, 1);
  }
}

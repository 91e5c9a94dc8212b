package dev.semel.store;

import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A record that is lost or listed. A hundred of them are read at a time, so each has only the head
 * of its data, and a store should load no more than that.
 *
 * @param id its name
 * @param record as it stands now, with its data cut to {@link #HEAD} bytes
 * @param startedAt as it is listed; null in the answers of {@link Store#lost} and {@link Store#due}
 */
public record UnsettledRun(RecordId id, StoredRecord record, @Nullable Instant startedAt) {
  /** How many bytes of a record's data a list has. */
  public static final int HEAD = 2048;

  /** Cuts longer data. */
  public UnsettledRun {
    if (record.data().length > HEAD) {
      record = new StoredRecord(record.state(), record.owner(), Arrays.copyOf(record.data(), HEAD));
    }
  }

  /** False if the data may have been cut, so that only {@link Store#find} has all of it. */
  public boolean isWhole() {
    return record.data().length < HEAD;
  }
}

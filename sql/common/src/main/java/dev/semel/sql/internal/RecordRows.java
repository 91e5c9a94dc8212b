package dev.semel.sql.internal;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;

/** What the rows of {@code semel_record} mean, in any database. */
public final class RecordRows {
  private RecordRows() {}

  /**
   * Reads the next row, whose columns are the state, whether the lease holds, the owner and the
   * data.
   */
  public static Optional<StoredRecord> read(ResultSet row) throws SQLException {
    return row.next() ? Optional.of(current(row)) : Optional.empty();
  }

  /** The same for the row at which the cursor stands. */
  public static StoredRecord current(ResultSet row) throws SQLException {
    StoredRecord.State state =
        switch (row.getString(1)) {
          case "completed" -> StoredRecord.State.COMPLETED;
          case "running", "abandoned" ->
              row.getBoolean(2) ? StoredRecord.State.RUNNING : StoredRecord.State.LAPSED;
          default ->
              throw new StoreException(
                  StoreException.Kind.UNREADABLE,
                  "the record is damaged, or was written by a newer release of Semel");
        };
    return new StoredRecord(state, row.getLong(3), row.getBytes(4));
  }

  /**
   * The row that remembers a released owner, so that a claim of theirs which lands late is refused.
   */
  public static Lease releaseMarker(Lease lease) {
    var id = new RecordId(lease.id().namespace(), markerReference(lease));
    return new Lease(id, lease.owner(), Duration.ZERO, Store.RELEASE_MEMORY);
  }

  /** The name of that row. */
  public static String markerReference(Lease lease) {
    return lease.id().reference() + ":" + Long.toHexString(lease.owner());
  }
}

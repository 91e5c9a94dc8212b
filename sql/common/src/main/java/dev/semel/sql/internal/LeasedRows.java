package dev.semel.sql.internal;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * A dialect's SQL for the methods of {@link Store}, which has their rules. Each gets a connection
 * with auto-commit off, and commits before it returns. If it throws, its caller rolls back. A
 * dialect may ask for {@linkplain Dialect#usesAutoCommit auto-commit} instead.
 */
public interface LeasedRows {
  StoredRecord claim(Connection connection, Lease lease, byte[] data) throws SQLException;

  boolean renew(Connection connection, Lease lease) throws SQLException;

  boolean complete(Connection connection, Lease lease, byte[] data) throws SQLException;

  /**
   * {@linkplain Member#settle Settles} the members that are simple: a claim of a key with no row or
   * with a live one, and a step or the completion of a running record. It passes over rows that are
   * locked. If it throws, it has made no claim but those that it has settled or put in doubt.
   */
  void write(Connection connection, Batch batch) throws SQLException;

  /**
   * Whether all kinds of call share one commit. If not, a batch holds only claims or only
   * completions, and a run with steps sends its claim and its steps by themselves.
   */
  boolean writesBatchAtOnce();

  /** Also writes the row that {@link RecordRows#releaseMarker} describes. */
  void release(Connection connection, Lease lease) throws SQLException;

  boolean takeOver(Connection connection, Lease lease, long previousOwner, byte[] data)
      throws SQLException;

  Optional<StoredRecord> find(Connection connection, RecordId id) throws SQLException;

  boolean forget(Connection connection, RecordId id, long owner) throws SQLException;

  /**
   * Deletes up to {@code limit} expired rows, and says how many. It must fail on a read-only
   * database even if no row has expired.
   */
  int purge(Connection connection, int limit) throws SQLException;
}

package dev.semel.mysql.internal;

import static dev.semel.mysql.internal.Fragments.IS_LIVE;
import static dev.semel.mysql.internal.Fragments.IS_WRITABLE;
import static dev.semel.mysql.internal.Fragments.NOW;
import static dev.semel.mysql.internal.Fragments.RECORD;
import static dev.semel.mysql.internal.Fragments.key;
import static dev.semel.mysql.internal.Sql.sql;

import dev.semel.sql.internal.RecordRows;
import dev.semel.store.Lease;
import dev.semel.store.StoredRecord;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Creates a record outside a transaction. It reads first, and with no lock, so that a duplicate
 * never waits. Then it writes on the condition that the key's row is still as it was read.
 */
final class Creation {
  /** Another is needed only if a rival has written the row between the read and the write. */
  private static final int TRIES = 10;

  private Creation() {}

  /**
   * What the read has shown.
   *
   * @param deadOwner of a row that is expired or released
   * @param barred whether the owner has been released, or a transaction has the key
   */
  private record Seen(
      Optional<StoredRecord> record, Optional<Long> deadOwner, boolean barred, boolean writable) {}

  /** The record that is there afterwards. Empty if there is none and this owner may not make it. */
  static Optional<StoredRecord> createUnlessThere(
      Session session, Lease lease, Columns row, StoredRecord created) throws SQLException {
    Sql isFree = sql("is_free_lock(?)", session.lockOf(lease.id()));
    for (int i = 0; i < TRIES; i++) {
      Seen seen = look(session, lease, isFree);
      if (!seen.writable()) {
        throw MySqlErrors.readOnly();
      }
      if (seen.record().isPresent() || seen.barred()) {
        return seen.record();
      }
      Sql write =
          seen.deadOwner().isEmpty()
              ? row.insertIfAbsent(lease.id(), isFree)
              : row.update(
                  sql(
                      "? and owner = ? and not ?",
                      key(lease.id()),
                      seen.deadOwner().get(),
                      IS_LIVE));
      if (session.changes(write)) {
        return Optional.of(created);
      }
    }
    return Optional.empty();
  }

  private static Seen look(Session session, Lease lease, Sql isFree) throws SQLException {
    return session.query(
        sql(
            "select ?, ?, not ? or exists (select 1 from semel_record where ? and expires_at > ?),"
                + " ? from (select 1) one left join semel_record on ?",
            RECORD,
            IS_LIVE,
            isFree,
            key(RecordRows.releaseMarker(lease).id()),
            NOW,
            IS_WRITABLE,
            key(lease.id())),
        Creation::read);
  }

  private static Seen read(ResultSet row) throws SQLException {
    row.next();
    return new Seen(
        row.getBoolean(5) ? Optional.of(RecordRows.current(row)) : Optional.empty(),
        Optional.ofNullable(row.getObject(3, Long.class)),
        row.getBoolean(6),
        row.getBoolean(7));
  }
}

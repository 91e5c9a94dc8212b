package dev.semel.mysql.internal;

import static dev.semel.mysql.internal.Fragments.IS_LIVE;
import static dev.semel.mysql.internal.Fragments.IS_WRITABLE;
import static dev.semel.mysql.internal.Fragments.SHARE_OR_SKIP;
import static dev.semel.mysql.internal.Fragments.key;
import static dev.semel.mysql.internal.Sql.sql;

import dev.semel.sql.internal.ReadOnlyRecovery;
import dev.semel.sql.internal.RecordRows;
import dev.semel.store.Isolation;
import dev.semel.store.Lease;
import dev.semel.store.OpenTransaction;
import dev.semel.store.StoredRecord;
import dev.semel.store.TransactionalStore;
import dev.semel.store.TransactionalStore.Busy;
import dev.semel.store.TransactionalStore.Claimed;
import dev.semel.store.TransactionalStore.Found;
import dev.semel.store.TransactionalStore.Won;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Claims a key in the application's transaction, by inserting a lapsed record that is completed
 * last. If the server commits early, that record is what retries find.
 *
 * <p>The primary key alone would keep a second run out, but would make it wait. So only the holder
 * of a named lock inserts, and that lock answers the others at once.
 *
 * <p>A first run reads nothing. A locking read of an absent key would lock its gap against other
 * keys, and a plain one would fix the snapshot that the handler sees.
 */
final class TransactionalClaim implements TransactionalStore.Completion {
  private final OpenTransaction transaction;
  private final Session session;
  private final Lease lease;
  private final String lock;
  private final Columns row;
  private final Sql own;
  private final Hold hold;

  TransactionalClaim(
      OpenTransaction transaction, Session session, Lease lease, TransactionalStore.Doubt doubt)
      throws SQLException {
    this.transaction = transaction;
    this.session = session;
    this.lease = lease;
    lock = session.lockOf(lease.id());
    row = Columns.of(lease).abandoned(doubt.retention(), doubt.data().get()).watched(lease);
    own = sql("? and owner = ?", key(lease.id()), lease.owner());
    hold = new Hold(transaction, session, lease, sql("semel_record where ?", own), lock);
  }

  Claimed make(ReadOnlyRecovery readOnly) throws SQLException {
    try {
      return hold.begin(insertUnderLock()) ? new Won(this) : duplicate();
    } catch (SQLException e) {
      if (!MySqlErrors.isReadOnly(e) && !session.connection().isReadOnly()) {
        throw e;
      }
      return replayOrRefuse(readOnly, e);
    }
  }

  @Override
  public void write(byte[] data, boolean andCommit) throws SQLException {
    hold.end(new Columns().completed(lease, data).update(own), andCommit);
  }

  @Override
  public boolean wasCommittedEarly() throws SQLException {
    return hold.wasCommittedEarly();
  }

  /** Within a block, an {@code if} costs the server less than {@code insert ... select}. */
  private Sql insertUnderLock() {
    Sql getsLock = sql("? and get_lock(?, 0)", IS_WRITABLE, lock);
    Sql insert = session.pastSnapshot(row.insertIfAbsent(lease.id()));
    return session.fitsInBlock(insert)
        ? sql("if ? then ?; end if", getsLock, insert)
        : session.pastSnapshot(row.insertIfAbsent(lease.id(), getsLock));
  }

  private Claimed duplicate() throws SQLException {
    Sql hasLock = sql("is_used_lock(?) = connection_id()", lock);
    if (!session.holds(hasLock)) {
      if (!session.holds(IS_WRITABLE)) {
        throw MySqlErrors.readOnly();
      }
      // The holder may only be replaying, and two replays must not refuse each other.
      return readWithoutWaiting().<Claimed>map(Found::new).orElseGet(Busy::new);
    }
    // The insert has locked the row that it met, so this neither waits nor locks a gap.
    Optional<StoredRecord> found = read(sql("lock in share mode"));
    if (found.isPresent()) {
      return new Found(found.get());
    }
    Sql dead = sql("? and not ?", key(lease.id()), IS_LIVE);
    Sql take = sql("select 1 from semel_record where ? for update skip locked", dead);
    return session.finds(session.pastSnapshot(take))
            && session.changes(session.pastSnapshot(row.update(dead)))
        ? new Won(this)
        : new Busy();
  }

  /** A plain read waits at SERIALIZABLE, and sees an uncommitted row at READ UNCOMMITTED. */
  private Optional<StoredRecord> readWithoutWaiting() throws SQLException {
    int level =
        transaction.isolation() == Isolation.DEFAULT
            ? session.connection().getTransactionIsolation()
            : transaction.isolation().level();
    boolean plain =
        level == Connection.TRANSACTION_READ_COMMITTED
            || level == Connection.TRANSACTION_REPEATABLE_READ;
    return read(plain ? sql("") : SHARE_OR_SKIP);
  }

  private Optional<StoredRecord> read(Sql locking) throws SQLException {
    return session.query(
        session.pastSnapshot(sql("? ?", Fragments.find(lease.id()), locking)), RecordRows::read);
  }

  /** A transaction that could not write the record may replay, but must not run. */
  private Found replayOrRefuse(ReadOnlyRecovery readOnly, SQLException refusal)
      throws SQLException {
    Optional<StoredRecord> finished = ReadOnlyRecovery.replayable(readWithoutWaiting());
    if (finished.isPresent()) {
      return new Found(finished.get());
    }
    if (session.holds(IS_WRITABLE) && session.connection().isReadOnly()) {
      throw new SQLException(
          "A transactional run cannot begin inside a read-only transaction. If it is the driver"
              + " that has made the connection read-only, as MySQL's does on any host but a URL's"
              + " first, add failOverReadOnly=false to the URL.",
          "25006",
          refusal);
    }
    readOnly.replace(session.connection());
    throw refusal;
  }
}

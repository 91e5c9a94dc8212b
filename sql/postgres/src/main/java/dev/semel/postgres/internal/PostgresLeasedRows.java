package dev.semel.postgres.internal;

import dev.semel.sql.internal.Batch;
import dev.semel.sql.internal.LeasedRows;
import dev.semel.sql.internal.RecordRows;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** The store's operations, each as one transaction in one round trip. */
final class PostgresLeasedRows implements LeasedRows {
  private static final String OWN_OPEN_ROW =
      Fragments.LIVE + " and owner = ? and state <> 'completed'";
  private static final String ABSENT =
      "not exists (select from semel_record where " + Fragments.LIVE + ")";
  private static final String IS_OWNER =
      "select from semel_record where " + Fragments.LIVE + " and owner = ?";
  private static final int CLAIM_TRIES = 3;

  private static final String CLAIM =
      Fragments.INSERT
          + ABSENT
          + " and "
          + ABSENT
          + " and pg_try_advisory_xact_lock_shared(?)"
          + Fragments.OR_REPLACE_EXPIRED;

  /** Takes the key again. Only the call that creates the record deletes, and no repeat of it. */
  private static final String CLAIM_WITHOUT_STEPS =
      "with claimed as ("
          + CLAIM
          + " returning 1) delete from semel_step where exists (select from claimed) and ";

  private static final String COMPLETE_RUNNING =
      "update semel_record set state = 'completed', data = ?, lease_ends_at = clock_timestamp(),"
          + " expires_at = "
          + Fragments.FROM_NOW
          + " where "
          + Fragments.LIVE
          + " and owner = ? and "
          + Fragments.IS_RUNNING
          + " returning 1";

  private final FreshClaims fresh = new FreshClaims();
  private final PostgresBatches batches = new PostgresBatches(fresh);

  @Override
  public boolean writesBatchAtOnce() {
    return true;
  }

  @Override
  public void write(Connection connection, Batch batch) throws SQLException {
    batches.write(connection, batch);
  }

  @Override
  public StoredRecord claim(Connection connection, Lease lease, byte[] data) throws SQLException {
    StoredRecord found = claim(connection, lease, data, false);
    if (found.owner() == lease.owner()) {
      fresh.add(lease);
    }
    return found;
  }

  /**
   * Inserts the record, and reads whichever is there. The read finds none if this owner was
   * released, if a transaction has the key, or if the record has just gone. Only the last is cured
   * by another try.
   */
  static StoredRecord claim(Connection connection, Lease lease, byte[] data, boolean resumable)
      throws SQLException {
    RecordId id = lease.id();
    Object[] values =
        Fragments.values(
            "running",
            lease,
            data,
            id.namespace(),
            id.reference(),
            id.namespace(),
            RecordRows.markerReference(lease),
            Fragments.lockOf(id));
    for (int i = 0; i < CLAIM_TRIES; i++) {
      Statements sql =
          resumable
              ? lockOwner(Statements.beginByKey(), lease)
                  .add(CLAIM_WITHOUT_STEPS, values)
                  .append(Fragments.KEY, id.namespace(), id.reference())
              : lockOwner(Statements.begin(), lease).add(CLAIM, values);
      Optional<StoredRecord> found =
          sql.add(Fragments.FIND, id.namespace(), id.reference())
              .commit()
              .run(connection, results -> RecordRows.read(results.skip().next()));
      if (found.isPresent()) {
        return found.get();
      }
    }
    throw new StoreException(
        StoreException.Kind.REFUSED, "a transaction has the key, or this owner has been released");
  }

  @Override
  public boolean renew(Connection connection, Lease lease) throws SQLException {
    fresh.remove(lease);
    long held = lease.duration().toMillis();
    return Statements.begin()
        .add(
            "update semel_record set lease_ends_at = "
                + Fragments.FROM_NOW
                + ", expires_at = "
                + Fragments.FROM_NOW
                + " where "
                + OWN_OPEN_ROW
                + " and state = 'running' returning 1",
            held,
            held + lease.retention().toMillis(),
            lease.id().namespace(),
            lease.id().reference(),
            lease.owner())
        .commit()
        .run(connection, Statements.Results::any);
  }

  /** A fresh run has no listing or steps, so while its lease holds one statement does it all. */
  @Override
  public boolean complete(Connection connection, Lease lease, byte[] data) throws SQLException {
    RecordId id = lease.id();
    return (fresh.remove(lease)
            && Statements.begin()
                .add(
                    COMPLETE_RUNNING,
                    data,
                    lease.retention().toMillis(),
                    id.namespace(),
                    id.reference(),
                    lease.owner())
                .commit()
                .run(connection, Statements.Results::any))
        || tidying(completing(lease, data), id)
            .commit()
            .run(connection, results -> results.skip().any());
  }

  /** Completes the record in any state, or creates it. The second result has a row if it did. */
  static Statements completing(Lease lease, byte[] data) {
    RecordId id = lease.id();
    return lockOwner(Statements.beginByKey(), lease)
        .add(
            Fragments.INSERT
                + ABSENT
                + Fragments.OR_REPLACE_EXPIRED
                + " or (old.owner = excluded.owner and old.state <> 'completed')",
            Fragments.values(
                "completed", lease, data, id.namespace(), RecordRows.markerReference(lease)))
        .add(IS_OWNER, id.namespace(), id.reference(), lease.owner());
  }

  @Override
  public void release(Connection connection, Lease lease) throws SQLException {
    RecordId id = lease.id();
    Lease marker = RecordRows.releaseMarker(lease);
    boolean isLock = lease.retention().isZero();
    Statements sql =
        lockOwner(Statements.beginByKey(), lease)
            .add(
                "delete from semel_record where " + OWN_OPEN_ROW,
                id.namespace(),
                id.reference(),
                lease.owner())
            .add(
                Fragments.INSERT + "true" + Fragments.OR_REPLACE_EXPIRED,
                Fragments.values("released", marker, new byte[0]));
    var unused = (isLock ? sql : tidying(sql, id)).commit().run(connection, results -> true);
  }

  /** The second result has a row if the record is abandoned. */
  static Statements abandoning(Lease lease, byte[] data) {
    return Fence.orFail(
        Statements.beginByKey(),
        "update semel_record set state = 'abandoned', data = ?, lease_ends_at ="
            + " least(lease_ends_at, now()), expires_at = "
            + Fragments.FROM_NOW,
        new Object[] {data, lease.retention().toMillis()},
        OWN_OPEN_ROW,
        lease.id().namespace(),
        lease.id().reference(),
        lease.owner());
  }

  @Override
  public boolean takeOver(Connection connection, Lease lease, long previousOwner, byte[] data)
      throws SQLException {
    String lapsed = "state <> 'completed' and not " + Fragments.IS_RUNNING;
    return takeOver(connection, lease, previousOwner, data, lapsed);
  }

  /** Gives the record and its listing to the lease's owner, if the record meets the condition. */
  boolean takeOver(
      Connection connection, Lease lease, long previousOwner, byte[] data, String condition)
      throws SQLException {
    fresh.remove(lease);
    RecordId id = lease.id();
    long held = lease.duration().toMillis();

    Statements sql =
        Fence.orSkip(
                Statements.beginByKey(),
                "update semel_record set state = 'running', owner = ?, data = ?,"
                    + " lease_ends_at = "
                    + Fragments.FROM_NOW
                    + ", expires_at = "
                    + Fragments.FROM_NOW,
                new Object[] {lease.owner(), data, held, held + lease.retention().toMillis()},
                Fragments.LIVE + " and owner = ? and " + condition,
                id.namespace(),
                id.reference(),
                previousOwner)
            .add(IS_OWNER, id.namespace(), id.reference(), lease.owner());
    sql.add(
            "update semel_unsettled set owner = ?, state = 'taken', queue = null where "
                + Fragments.KEY
                + " and owner = ?",
            lease.owner(),
            id.namespace(),
            id.reference(),
            previousOwner)
        .append(" and exists (" + IS_OWNER + ")", id.namespace(), id.reference(), lease.owner());
    return following(sql, id).commit().run(connection, results -> results.skip().skip().any());
  }

  @Override
  public Optional<StoredRecord> find(Connection connection, RecordId id) throws SQLException {
    return Statements.begin()
        .add(Fragments.FIND, id.namespace(), id.reference())
        .commit()
        .run(connection, results -> RecordRows.read(results.next()));
  }

  @Override
  public boolean forget(Connection connection, RecordId id, long owner) throws SQLException {
    Statements sql =
        Fence.orSkip(
                Statements.beginByKey(),
                "delete from semel_record",
                new Object[0],
                Fragments.LIVE + " and owner = ? and not " + Fragments.IS_RUNNING,
                id.namespace(),
                id.reference(),
                owner)
            .add("select where " + ABSENT, id.namespace(), id.reference());
    return tidying(sql, id).commit().run(connection, results -> results.skip().skip().any());
  }

  @Override
  public int purge(Connection connection, int limit) throws SQLException {
    return Math.max(purgeRecords(connection, limit), Leftovers.purgeListings(connection, limit));
  }

  /**
   * Deletes expired records with their steps. It compares with {@code now()}, which can use the
   * index where {@code clock_timestamp()} cannot. It skips rows that another node is purging, and
   * runs whose loss is still to be reported. A {@code ctid} finds a row quickly, but is unique only
   * within a partition, so {@code tableoid} is compared too.
   */
  private static int purgeRecords(Connection connection, int limit) throws SQLException {
    return Statements.beginScan()
        .add(
            "with expired as materialized (select tableoid, ctid from semel_record where expires_at"
                + " < now() and not "
                + Fragments.UNREPORTED
                + " order by expires_at limit ? for update skip locked), gone as (delete from"
                + " semel_record where ctid = any (array(select ctid from expired)) and (tableoid,"
                + " ctid) in (select * from expired) returning namespace, reference), steps as"
                + " (delete from semel_step where ctid = any (array(select s.ctid from gone,"
                + " lateral (select ctid from semel_step where namespace = gone.namespace collate"
                + " \"C\" and reference = gone.reference collate \"C\" offset 0) s))) select"
                + " count(*) from gone",
            limit)
        .commit()
        .run(connection, Statements.Results::count);
  }

  /** Deletes the record's listing and steps, if they count no more. */
  private static Statements tidying(Statements sql, RecordId id) {
    return Leftovers.deleteListing(Leftovers.deleteSteps(sql, id), id);
  }

  /** Makes the record's listing expire with it. */
  private static Statements following(Statements sql, RecordId id) {
    return sql.add(
        "update semel_unsettled u set expires_at = r.expires_at from semel_record r where"
            + " u.namespace = ? and u.reference = ? and "
            + Fragments.LISTING_MATCHES,
        id.namespace(),
        id.reference());
  }

  /**
   * Makes one owner's calls on a record take turns. A claim and its release may run on two
   * connections at once, and neither would see the other's uncommitted row.
   */
  private static Statements lockOwner(Statements sql, Lease lease) {
    long lock = Fragments.lockOfOwner(lease);
    return sql.add("select pg_advisory_xact_lock(?, ?)", (int) (lock >> 32), (int) lock);
  }
}

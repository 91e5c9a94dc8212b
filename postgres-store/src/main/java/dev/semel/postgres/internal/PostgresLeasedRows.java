package dev.semel.postgres.internal;

import dev.semel.sql.internal.LeasedRows;
import dev.semel.sql.internal.RecordRows;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.sql.Connection;
import java.sql.ResultSet;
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

  /**
   * Inserts the record, and reads whichever is there. The read finds none if this owner was
   * released, if a transaction has the key, or if the record has just gone. Only the last is cured
   * by another try.
   */
  @Override
  public StoredRecord claim(Connection connection, Lease lease, byte[] data) throws SQLException {
    RecordId id = lease.id();
    for (int i = 0; i < CLAIM_TRIES; i++) {
      Statements sql =
          beginLockingOwner(lease)
              .add(
                  Fragments.INSERT
                      + ABSENT
                      + " and "
                      + ABSENT
                      + " and pg_try_advisory_xact_lock_shared(?)"
                      + Fragments.OR_REPLACE_EXPIRED,
                  Fragments.values(
                      "running",
                      lease,
                      data,
                      id.namespace(),
                      id.reference(),
                      id.namespace(),
                      markerReference(lease),
                      Fragments.lockOf(id)))
              .add(Fragments.FIND, id.namespace(), id.reference());
      Optional<StoredRecord> found =
          commit(connection, sql, results -> RecordRows.read(results.skip().next()));
      if (found.isPresent()) {
        return found.get();
      }
    }
    throw new StoreException(
        StoreException.Kind.REFUSED, "a transaction has the key, or this owner has been released");
  }

  @Override
  public boolean renew(Connection connection, Lease lease) throws SQLException {
    long held = lease.duration().toMillis();
    return anyRow(
        connection,
        begin()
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
                lease.owner()));
  }

  @Override
  public boolean complete(Connection connection, Lease lease, byte[] data) throws SQLException {
    RecordId id = lease.id();
    Statements sql =
        beginLockingOwner(lease)
            .add(
                Fragments.INSERT
                    + ABSENT
                    + Fragments.OR_REPLACE_EXPIRED
                    + " or (old.owner = excluded.owner and old.state <> 'completed')",
                Fragments.values("completed", lease, data, id.namespace(), markerReference(lease)))
            .add(IS_OWNER, id.namespace(), id.reference(), lease.owner());
    return commit(connection, sql, results -> results.skip().next().next());
  }

  @Override
  public void release(Connection connection, Lease lease) throws SQLException {
    RecordId id = lease.id();
    Lease marker = RecordRows.releaseMarker(lease);
    var unused =
        anyRow(
            connection,
            beginLockingOwner(lease)
                .add(
                    "delete from semel_record where " + OWN_OPEN_ROW,
                    id.namespace(),
                    id.reference(),
                    lease.owner())
                .add(
                    Fragments.INSERT + "true" + Fragments.OR_REPLACE_EXPIRED,
                    Fragments.values("released", marker, new byte[0])));
  }

  @Override
  public boolean abandon(Connection connection, Lease lease, byte[] data) throws SQLException {
    return anyRow(
        connection,
        begin()
            .add(
                "update semel_record set state = 'abandoned', data = ?, expires_at = "
                    + Fragments.FROM_NOW
                    + " where "
                    + OWN_OPEN_ROW
                    + " returning 1",
                data,
                lease.retention().toMillis(),
                lease.id().namespace(),
                lease.id().reference(),
                lease.owner()));
  }

  @Override
  public boolean takeOver(Connection connection, Lease lease, long previousOwner, byte[] data)
      throws SQLException {
    RecordId id = lease.id();
    long held = lease.duration().toMillis();
    return anyRow(
        connection,
        begin()
            .add(
                "update semel_record set state = 'running', owner = ?, data = ?, lease_ends_at = "
                    + Fragments.FROM_NOW
                    + ", expires_at = "
                    + Fragments.FROM_NOW
                    + " where "
                    + OWN_OPEN_ROW
                    + " and not "
                    + Fragments.IS_RUNNING,
                lease.owner(),
                data,
                held,
                held + lease.retention().toMillis(),
                id.namespace(),
                id.reference(),
                previousOwner)
            .add(IS_OWNER, id.namespace(), id.reference(), lease.owner()));
  }

  @Override
  public Optional<StoredRecord> find(Connection connection, RecordId id) throws SQLException {
    return commit(
        connection,
        begin().add(Fragments.FIND, id.namespace(), id.reference()),
        results -> RecordRows.read(results.next()));
  }

  @Override
  public boolean forget(Connection connection, RecordId id, long owner) throws SQLException {
    return anyRow(
        connection,
        begin()
            .add(
                "delete from semel_record where "
                    + Fragments.LIVE
                    + " and owner = ? and not "
                    + Fragments.IS_RUNNING,
                id.namespace(),
                id.reference(),
                owner)
            .add("select where " + ABSENT, id.namespace(), id.reference()));
  }

  /**
   * This compares with {@code now()}, which can use the index where {@code clock_timestamp()}
   * cannot. It skips rows that another node is purging. A {@code ctid} finds a row quickly, but is
   * unique only within a partition, so {@code tableoid} is compared too.
   */
  @Override
  public int purge(Connection connection, int limit) throws SQLException {
    Statements sql =
        begin()
            .add(
                "with expired as materialized (select tableoid, ctid from semel_record where"
                    + " expires_at < now() order by expires_at limit ? for update skip locked),"
                    + " gone as (delete from semel_record where ctid = any (array(select ctid from"
                    + " expired)) and (tableoid, ctid) in (select * from expired) returning 1)"
                    + " select count(*) from gone",
                limit);
    return commit(
        connection,
        sql,
        results -> {
          ResultSet count = results.next();
          return count.next() ? count.getInt(1) : 0;
        });
  }

  /** Each statement must see what was committed before it, whatever the database's default. */
  private static Statements begin() {
    return new Statements().add("set transaction isolation level read committed");
  }

  /**
   * Makes one owner's calls on a record take turns. A claim and its release may run on two
   * connections at once, and neither would see the other's uncommitted row.
   */
  private static Statements beginLockingOwner(Lease lease) {
    long lock = Fragments.lockOf(lease.id()) ^ lease.owner();
    return begin().add("select pg_advisory_xact_lock(?, ?)", (int) (lock >> 32), (int) lock);
  }

  private static String markerReference(Lease lease) {
    return RecordRows.releaseMarker(lease).id().reference();
  }

  private static boolean anyRow(Connection connection, Statements sql) throws SQLException {
    return commit(connection, sql, results -> results.next().next());
  }

  private static <T> T commit(Connection connection, Statements sql, Statements.Reader<T> reader)
      throws SQLException {
    return sql.add("commit").run(connection, reader);
  }
}

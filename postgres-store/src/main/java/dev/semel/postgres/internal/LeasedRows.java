package dev.semel.postgres.internal;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;

/** The store's operations, each as one transaction in one round trip. */
final class LeasedRows {
  private static final String OWN_OPEN_ROW = Rows.LIVE + " and owner = ? and state <> 'completed'";
  private static final String ABSENT =
      "not exists (select from semel_record where " + Rows.LIVE + ")";
  private static final String IS_OWNER =
      "select from semel_record where " + Rows.LIVE + " and owner = ?";
  private static final int CLAIM_TRIES = 3;

  private LeasedRows() {}

  /** A database that takes no writes can still replay. */
  static StoredRecord claim(Connection connection, Lease lease, byte[] data) throws SQLException {
    try {
      return insertOrFind(connection, lease, data);
    } catch (SQLException e) {
      if (!ReadOnly.isCauseOf(e)) {
        throw e;
      }
      connection.rollback();
      return ReadOnly.replayable(find(connection, lease.id())).orElseThrow(() -> e);
    }
  }

  /**
   * No row comes back if the owner was released, a transaction has the key, or the record has just
   * gone.
   */
  private static StoredRecord insertOrFind(Connection connection, Lease lease, byte[] data)
      throws SQLException {
    RecordId id = lease.id();
    for (int i = 0; i < CLAIM_TRIES; i++) {
      Sql sql =
          inOwnersOrder(lease)
              .add(
                  Rows.INSERT
                      + ABSENT
                      + " and "
                      + ABSENT
                      + " and pg_try_advisory_xact_lock_shared(?)"
                      + Rows.OR_REPLACE_EXPIRED,
                  Rows.values(
                      "running",
                      lease,
                      data,
                      id.namespace(),
                      id.reference(),
                      id.namespace(),
                      marker(lease),
                      Rows.lockOf(id)))
              .add(Rows.FIND, id.namespace(), id.reference());
      Optional<StoredRecord> found =
          commit(connection, sql, results -> Rows.record(results.skip().next()));
      if (found.isPresent()) {
        return found.get();
      }
    }
    throw new StoreException(
        StoreException.Kind.REFUSED, "a transaction has the key, or this owner has been released");
  }

  static boolean renew(Connection connection, Lease lease) throws SQLException {
    long held = lease.duration().toMillis();
    return anyRow(
        connection,
        begin()
            .add(
                "update semel_record set lease_ends_at = "
                    + Rows.FROM_NOW
                    + ", expires_at = "
                    + Rows.FROM_NOW
                    + " where "
                    + OWN_OPEN_ROW
                    + " and state = 'running' returning 1",
                held,
                held + lease.retention().toMillis(),
                lease.id().namespace(),
                lease.id().reference(),
                lease.owner()));
  }

  static boolean complete(Connection connection, Lease lease, byte[] data) throws SQLException {
    RecordId id = lease.id();
    Sql sql =
        inOwnersOrder(lease)
            .add(
                Rows.INSERT
                    + ABSENT
                    + Rows.OR_REPLACE_EXPIRED
                    + " or (old.owner = excluded.owner and old.state <> 'completed')",
                Rows.values("completed", lease, data, id.namespace(), marker(lease)))
            .add(IS_OWNER, id.namespace(), id.reference(), lease.owner());
    return commit(connection, sql, results -> results.skip().next().next());
  }

  static boolean release(Connection connection, Lease lease) throws SQLException {
    RecordId id = lease.id();
    var marker =
        new Lease(
            new RecordId(id.namespace(), marker(lease)),
            lease.owner(),
            Duration.ZERO,
            Store.RELEASE_MEMORY);
    return anyRow(
        connection,
        inOwnersOrder(lease)
            .add(
                "delete from semel_record where " + OWN_OPEN_ROW,
                id.namespace(),
                id.reference(),
                lease.owner())
            .add(
                Rows.INSERT + "true" + Rows.OR_REPLACE_EXPIRED,
                Rows.values("released", marker, new byte[0])));
  }

  static boolean abandon(Connection connection, Lease lease, byte[] data) throws SQLException {
    return anyRow(
        connection,
        begin()
            .add(
                "update semel_record set state = 'abandoned', data = ?, expires_at = "
                    + Rows.FROM_NOW
                    + " where "
                    + OWN_OPEN_ROW
                    + " returning 1",
                data,
                lease.retention().toMillis(),
                lease.id().namespace(),
                lease.id().reference(),
                lease.owner()));
  }

  static boolean takeOver(Connection connection, Lease lease, long previousOwner, byte[] data)
      throws SQLException {
    RecordId id = lease.id();
    long held = lease.duration().toMillis();
    return anyRow(
        connection,
        begin()
            .add(
                "update semel_record set state = 'running', owner = ?, data = ?, lease_ends_at = "
                    + Rows.FROM_NOW
                    + ", expires_at = "
                    + Rows.FROM_NOW
                    + " where "
                    + OWN_OPEN_ROW
                    + " and not "
                    + Rows.IS_RUNNING,
                lease.owner(),
                data,
                held,
                held + lease.retention().toMillis(),
                id.namespace(),
                id.reference(),
                previousOwner)
            .add(IS_OWNER, id.namespace(), id.reference(), lease.owner()));
  }

  static Optional<StoredRecord> find(Connection connection, RecordId id) throws SQLException {
    return commit(
        connection,
        begin().add(Rows.FIND, id.namespace(), id.reference()),
        results -> Rows.record(results.next()));
  }

  static boolean forget(Connection connection, RecordId id, long owner) throws SQLException {
    return anyRow(
        connection,
        begin()
            .add(
                "delete from semel_record where "
                    + Rows.LIVE
                    + " and owner = ? and not "
                    + Rows.IS_RUNNING,
                id.namespace(),
                id.reference(),
                owner)
            .add("select where " + ABSENT, id.namespace(), id.reference()));
  }

  /**
   * Deletes up to that many expired rows, and says how many. Here it is {@code now()}, which unlike
   * the running clock can use the index. Rows that another node is purging are left to it. A {@code
   * ctid} finds a row quickly, but names one in each partition.
   */
  static int purge(Connection connection, int limit) throws SQLException {
    Sql sql =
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
  private static Sql begin() {
    return new Sql().add("set transaction isolation level read committed");
  }

  /**
   * A claim and its release may travel on two connections at once, and must not miss each other.
   */
  private static Sql inOwnersOrder(Lease lease) {
    long lock = Rows.lockOf(lease.id()) ^ lease.owner();
    return begin().add("select pg_advisory_xact_lock(?, ?)", (int) (lock >> 32), (int) lock);
  }

  private static String marker(Lease lease) {
    return lease.id().reference() + ":" + Long.toHexString(lease.owner());
  }

  private static boolean anyRow(Connection connection, Sql sql) throws SQLException {
    return commit(connection, sql, results -> results.next().next());
  }

  private static <T> T commit(Connection connection, Sql sql, Sql.Reader<T> reader)
      throws SQLException {
    return sql.add("commit").run(connection, reader);
  }
}

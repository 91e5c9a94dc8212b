package dev.semel.postgres.internal;

import dev.semel.internal.transaction.SqlStates;
import dev.semel.internal.transaction.TransactionalStore;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.Optional;
import javax.sql.DataSource;

/**
 * Claims a key with an advisory lock, and writes its record last. An insert would make duplicates
 * wait for the first run's commit, where the lock answers them at once.
 */
record TransactionalRows(DataSource dataSource, Runnable awaitSchema)
    implements TransactionalStore {
  /** The two timeouts end the transaction of a node that has frozen or vanished. */
  private static final String LOCK =
      """
      select pg_try_advisory_xact_lock(?), now(),
        current_setting('transaction_isolation') in ('repeatable read', 'serializable'),
        set_config('idle_in_transaction_session_timeout', ?, true) is null,
        set_config('tcp_user_timeout', ?, true) is null\
      """;

  /**
   * {@code now()} names the transaction, and so shows whether the handler has ended it. To write no
   * row must be an error, or the commit would follow.
   */
  private static final String WRITE =
      "with written as ("
          + Rows.INSERT
          + "now() = ?"
          + Rows.OR_REPLACE_EXPIRED
          + " returning 1) select 1 / count(*) from written";

  private static final String DIVISION_BY_ZERO = "22012";

  private record Lock(
      boolean taken, OffsetDateTime began, boolean hasOneSnapshot, Optional<StoredRecord> found) {}

  /**
   * The record is read after the lock is tried, and counts whoever has that: replays never exclude
   * each other.
   */
  @Override
  public Claimed claim(Connection connection, Lease lease) throws SQLException {
    awaitSchema.run();
    RecordId id = lease.id();
    String bound = Long.toString(Math.min(lease.duration().toMillis(), Integer.MAX_VALUE));
    Lock lock =
        new Sql()
            .add(LOCK, Rows.lockOf(id), bound, bound)
            .add(Rows.FIND, id.namespace(), id.reference())
            .run(
                connection,
                results -> {
                  ResultSet row = results.next();
                  return new Lock(
                      row.next() && row.getBoolean(1),
                      row.getObject(2, OffsetDateTime.class),
                      row.getBoolean(3),
                      Rows.record(results.next()));
                });
    if (lock.found().isPresent()) {
      return new Found(lock.found().get());
    }
    if (!lock.taken() || (lock.hasOneSnapshot() && hasUnseenRecord(connection, lease))) {
      return new Busy();
    }
    return new Won(
        (data, andCommit) ->
            write(connection, Rows.values("completed", lease, data, lock.began()), andCommit));
  }

  /** A snapshot from before the lock misses a run that committed in between. An insert does not. */
  private static boolean hasUnseenRecord(Connection connection, Lease lease) throws SQLException {
    var expired = new Lease(lease.id(), lease.owner(), Duration.ZERO, Duration.ofDays(-1));
    try {
      return new Sql()
          .add(
              Rows.INSERT + "true on conflict do nothing",
              Rows.values("released", expired, new byte[0]))
          .run(connection, results -> false);
    } catch (SQLException e) {
      if (SqlStates.isConflict(e)) {
        return true;
      }
      throw e;
    }
  }

  private static void write(Connection connection, Object[] values, boolean andCommit)
      throws SQLException {
    Sql sql = new Sql().add(WRITE, values);
    try {
      var unused = (andCommit ? sql.add("commit") : sql).run(connection, results -> true);
    } catch (SQLException e) {
      throw DIVISION_BY_ZERO.equals(e.getSQLState())
          ? new SQLException(
              "The handler has ended the transaction that held its key", DIVISION_BY_ZERO, e)
          : e;
    }
  }
}

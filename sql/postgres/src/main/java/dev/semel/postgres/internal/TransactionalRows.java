package dev.semel.postgres.internal;

import dev.semel.internal.transaction.SqlStates;
import dev.semel.sql.internal.ReadOnlyRecovery;
import dev.semel.sql.internal.RecordRows;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.TransactionalStore.Busy;
import dev.semel.store.TransactionalStore.Claimed;
import dev.semel.store.TransactionalStore.Found;
import dev.semel.store.TransactionalStore.Won;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Claims a key with an advisory lock, and writes its record last. An insert would make duplicates
 * wait for the first run's commit, where the lock answers them at once.
 *
 * <p>A run adds one round trip to a transaction, or two with JPA or a transaction callback.
 */
final class TransactionalRows {
  /**
   * Takes milliseconds. A backend that waits for a lock does not notice that its client has gone,
   * so the server must give up first. The handler gets the application's own timeout back.
   */
  private static final String LIMIT_WAITING =
      "select set_config('lock_timeout', ?, true) where set_config('semel.lock_timeout',"
          + " current_setting('lock_timeout'), true) is not null";

  private static final String RESTORE_WAITING =
      "select set_config('lock_timeout', current_setting('semel.lock_timeout'), true)";

  private static final String LOCK =
      """
      select pg_try_advisory_xact_lock(?), now(), current_setting('transaction_isolation'),
        current_setting('transaction_read_only')::boolean,
        current_setting('default_transaction_read_only')::boolean or pg_is_in_recovery(),
      """
          + Fragments.LIMIT_IDLENESS
          + ", "
          + Home.ON_PATH
          + ", ("
          + LIMIT_WAITING
          + ")";

  /**
   * Gives one row, whose columns are null if there is no record. By the time it runs, it has waited
   * for its table. A serializable read locks its page of the index, and so would conflict with the
   * runs of all the other keys on that page.
   */
  private static final String RESTORE_AND_FIND =
      "select found.* from ("
          + RESTORE_WAITING
          + ") restored left join ("
          + Fragments.FIND
          + " and current_setting('transaction_isolation') <> 'serializable') found on true";

  /**
   * An insert finds the record without such a lock. It also fails on a run that committed after the
   * transaction's snapshot, which a read would miss.
   */
  private static final String PROBE =
      "with probed as ("
          + Fragments.INSERT
          + "true on conflict (namespace, reference) do update set state = old.state returning *)"
          + " select "
          + Fragments.RECORD
          + " from probed where expires_at > clock_timestamp()";

  private static final String UNDO_PROBE =
      "rollback to savepoint semel_probe; release savepoint semel_probe";

  /**
   * {@code now()} is the time when the transaction began, so a different one shows that the handler
   * has ended it. No row is then written, and the division by zero stops the commit that may follow
   * in the same round trip.
   */
  private static final String WRITE =
      "with written as ("
          + Fragments.INSERT
          + "now() = ?"
          + Fragments.OR_REPLACE_EXPIRED
          + " returning 1) select 1 / count(*) from written";

  static final String DIVISION_BY_ZERO = "22012";

  private TransactionalRows() {}

  private record Lock(
      boolean taken,
      OffsetDateTime began,
      String isolation,
      boolean readOnly,
      boolean sessionReadOnly,
      @Nullable String onPath,
      Optional<StoredRecord> found) {
    boolean hasOneSnapshot() {
      return isSerializable() || isolation.equals("repeatable read");
    }

    boolean isSerializable() {
      return isolation.equals("serializable");
    }
  }

  /**
   * The record is read after the lock is tried. One that is found is the answer even if another
   * transaction has the lock, so that two replays never refuse each other.
   *
   * @param home the store's schema, if this is its database. A tenant whose search path leads to a
   *     table of its own keeps its records there.
   */
  static Claimed claim(
      Connection connection, @Nullable String home, Lease lease, ReadOnlyRecovery readOnly)
      throws SQLException {
    Lock lock = lock(connection, home, lease);
    String schema = lock.onPath() != null ? lock.onPath() : home;
    if (home != null && !home.equals(schema)) {
      Optional<StoredRecord> kept = find(connection, schema, lease.id());
      if (kept.isPresent()) {
        return new Found(kept.get());
      }
    }
    if (lock.readOnly()) {
      return replayOrRefuse(connection, schema, lease.id(), lock, readOnly);
    }
    if (lock.found().isPresent()) {
      return new Found(lock.found().get());
    }
    if (!lock.taken()) {
      return lock.isSerializable()
          ? foundOr(new Busy(), find(connection, schema, lease.id()))
          : new Busy();
    }
    var won =
        new Won(
            (data, andCommit) ->
                write(
                    connection,
                    schema,
                    Fragments.values("completed", lease, data, lock.began()),
                    andCommit));
    return lock.hasOneSnapshot() ? probe(connection, schema, lease, won) : won;
  }

  /** A read-only transaction could not write the record, so it may replay but must not run. */
  private static Found replayOrRefuse(
      Connection connection,
      @Nullable String schema,
      RecordId id,
      Lock lock,
      ReadOnlyRecovery readOnly)
      throws SQLException {
    Optional<StoredRecord> finished =
        ReadOnlyRecovery.replayable(
            lock.isSerializable() ? find(connection, schema, id) : lock.found());
    if (finished.isPresent()) {
      return new Found(finished.get());
    }
    if (!lock.sessionReadOnly()) {
      throw new SQLException(
          "A transactional run cannot begin inside a read-only transaction",
          PostgresDialect.READ_ONLY);
    }
    readOnly.replace(connection);
    throw new SQLException(
        "The database is read-only, or a standby. If its URL lists several hosts, add"
            + " targetServerType=primary.",
        PostgresDialect.READ_ONLY);
  }

  private static Lock lock(Connection connection, @Nullable String schema, Lease lease)
      throws SQLException {
    RecordId id = lease.id();
    String bound = Fragments.idleLimit(lease);
    return new Statements()
        .add(LOCK, Fragments.lockOf(id), bound, bound, waitLimit(connection))
        .add(Home.qualified(RESTORE_AND_FIND, schema), id.namespace(), id.reference())
        .run(
            connection,
            results -> {
              ResultSet row = results.next();
              return new Lock(
                  row.next() && row.getBoolean(1),
                  row.getObject(2, OffsetDateTime.class),
                  row.getString(3),
                  row.getBoolean(4),
                  row.getBoolean(5),
                  row.getString(8),
                  recordIn(results.next()));
            });
  }

  private static Optional<StoredRecord> recordIn(ResultSet joined) throws SQLException {
    return joined.next() && joined.getString(1) != null
        ? Optional.of(RecordRows.current(joined))
        : Optional.empty();
  }

  /** The limit is most of the time for which the caller waits. */
  private static String waitLimit(Connection connection) throws SQLException {
    return Integer.toString(connection.getNetworkTimeout() / 4 * 3);
  }

  private static Optional<StoredRecord> find(
      Connection connection, @Nullable String schema, RecordId id) throws SQLException {
    return new Statements()
        .add(Home.qualified(Fragments.FIND, schema), id.namespace(), id.reference())
        .run(connection, results -> RecordRows.read(results.next()));
  }

  /** Looks for the record with a write, which it undoes. The transaction stays usable. */
  private static Claimed probe(Connection connection, @Nullable String schema, Lease lease, Won won)
      throws SQLException {
    var expired = new Lease(lease.id(), lease.owner(), Duration.ZERO, Duration.ofDays(-1));
    try {
      return new Statements()
          .add(LIMIT_WAITING, waitLimit(connection))
          .add("savepoint semel_probe")
          .add(Home.qualified(PROBE, schema), Fragments.values("released", expired, new byte[0]))
          .add(UNDO_PROBE)
          .add(RESTORE_WAITING)
          .run(connection, results -> foundOr(won, RecordRows.read(results.skip().next())));
    } catch (SQLException e) {
      if (!isRowOutsideSnapshot(e)) {
        throw e;
      }
      return new Statements()
          .add(UNDO_PROBE)
          .add(RESTORE_WAITING)
          .run(connection, results -> new Busy());
    }
  }

  /**
   * Whether a statement met a row that was committed after its snapshot. Other conflicts among
   * serializable transactions have the same SQLSTATE, but the server raises them in predicate.c.
   */
  static boolean isRowOutsideSnapshot(SQLException failure) {
    ServerErrorMessage error =
        failure instanceof PSQLException driver ? driver.getServerErrorMessage() : null;
    return SqlStates.isConflict(failure)
        && (error == null || !"predicate.c".equals(error.getFile()));
  }

  private static Claimed foundOr(Claimed otherwise, Optional<StoredRecord> found) {
    return found.isPresent() ? new Found(found.get()) : otherwise;
  }

  /** The record goes where the claim looked, even if the handler has changed the search path. */
  private static void write(
      Connection connection, @Nullable String schema, Object[] values, boolean andCommit)
      throws SQLException {
    Statements sql = new Statements().add(Home.qualified(WRITE, schema), values);
    try {
      var unused = (andCommit ? sql.commit() : sql).run(connection, results -> true);
    } catch (SQLException e) {
      throw DIVISION_BY_ZERO.equals(e.getSQLState())
          ? new SQLException(
              "The handler has ended the transaction that held its key", DIVISION_BY_ZERO, e)
          : e;
    }
  }
}

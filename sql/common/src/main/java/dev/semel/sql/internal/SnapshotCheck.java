package dev.semel.sql.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.store.Isolation;
import dev.semel.store.Lease;
import dev.semel.store.OpenTransaction;
import dev.semel.store.Store;
import dev.semel.store.TransactionalStore.Completion;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a transactional run from committing what it did under a lock, if its snapshot hides the
 * work of an earlier holder. At REPEATABLE READ, MySQL's default, the first read of a request fixes
 * what all later ones see, and taking a lock does not change that.
 *
 * <p>The check comes before the commit, since a read at any earlier time would fix the snapshot.
 */
final class SnapshotCheck implements Completion {
  private static final Logger log = LoggerFactory.getLogger(SnapshotCheck.class);
  private static final String CURE =
      "The transaction read before it took a lock, so at repeatable-read it may not have seen what"
          + " the lock's last holder wrote. Set isolation=read-committed, or take the lock first.";

  /**
   * @param traceable whether every earlier holder that matters has left a row in this store
   */
  private record Taken(Lease lock, boolean traceable) {}

  private final long began = System.nanoTime();
  private final List<Taken> taken = new ArrayList<>(0);
  private final OpenTransaction transaction;
  private final Completion completion;
  private final Dialect dialect;
  private final Workers workers;

  SnapshotCheck(
      OpenTransaction transaction, Completion completion, Dialect dialect, Workers workers) {
    this.transaction = transaction;
    this.completion = completion;
    this.dialect = dialect;
    this.workers = workers;
  }

  /** A lock that is kept elsewhere gets a row here, which only a later snapshot shows. */
  void lockTaken(Lease lock) {
    boolean traceable = false;
    try {
      if (!hasOneSnapshot()) {
        return;
      }
      LeasedRows rows = dialect.leasedRows();
      if (await(connection -> rows.find(connection, lock.id())).isPresent()) {
        // In a longer time, a holder may have come and lapsed without a release.
        traceable = isYoungerThan(lock.duration());
      } else {
        var unused =
            await(
                connection -> {
                  rows.release(connection, lock);
                  return true;
                });
      }
    } catch (SQLException e) {
      log.debug("The run commits only if its snapshot shows the lock", e);
    }
    taken.add(new Taken(lock, traceable));
  }

  @Override
  public void write(byte[] data, boolean andCommit) throws SQLException {
    for (Taken each : taken) {
      if (!showsEarlierHolders(each)) {
        log.warn(CURE);
        throw new SQLException(CURE, "40001");
      }
    }
    completion.write(data, andCommit);
  }

  @Override
  public boolean wasCommittedEarly() throws SQLException {
    return completion.wasCommittedEarly();
  }

  private boolean hasOneSnapshot() throws SQLException {
    return transaction.isolation() == Isolation.DEFAULT
        ? transaction.connection().getTransactionIsolation()
            == Connection.TRANSACTION_REPEATABLE_READ
        : transaction.isolation() == Isolation.REPEATABLE_READ;
  }

  /** It does if it is younger than the lock, or if nobody has held the lock since it was made. */
  private boolean showsEarlierHolders(Taken each) throws SQLException {
    Lease lock = each.lock();
    Connection own = transaction.connection();
    String table = dialect.recordTableFor(own);
    String holder = first(own, table, lock, "= ? and state = 'running'", lock.id().reference());
    if (Long.toString(lock.owner()).equals(holder)
        || first(own, table, lock, "= ?", RecordRows.markerReference(lock)) != null) {
      return true;
    }
    if (holder != null || !each.traceable() || !isYoungerThan(Store.RELEASE_MEMORY)) {
      return false;
    }
    String latest =
        await(
                connection -> {
                  String found = lastReleaser(connection, "semel_record", lock);
                  Workers.rollBack(connection);
                  return Optional.ofNullable(found);
                })
            .orElse(null);
    return latest == null || latest.equals(lastReleaser(own, table, lock));
  }

  /** The last other owner that has released the lock, by the markers that releases leave. */
  private static @Nullable String lastReleaser(Connection connection, String table, Lease lock)
      throws SQLException {
    String markers = lock.id().reference().replace("_", "!_") + ":%";
    String condition =
        "like ? escape '!' and owner <> " + lock.owner() + " order by expires_at desc limit 1";
    return first(connection, table, lock, condition, markers);
  }

  /** The owner in the first row whose reference meets the condition. */
  private static @Nullable String first(
      Connection connection, String table, Lease lock, String condition, String reference)
      throws SQLException {
    try (PreparedStatement query =
        connection.prepareStatement(
            "select owner from " + table + " where namespace = ? and reference " + condition)) {
      query.setString(1, lock.id().namespace());
      query.setString(2, reference);
      try (ResultSet row = query.executeQuery()) {
        return row.next() ? Long.toString(row.getLong(1)) : null;
      }
    }
  }

  private boolean isYoungerThan(Duration age) {
    return Duration.ofNanos(System.nanoTime() - began).compareTo(age) < 0;
  }

  private <T> T await(Workers.SqlCall<T> call) throws SQLException {
    try {
      return workers
          .submit(call)
          .orTimeout(Dialect.NETWORK_TIMEOUT.toMillis(), MILLISECONDS)
          .join();
    } catch (CompletionException e) {
      throw new SQLException("The store did not say who has held a lock", "40001", e.getCause());
    }
  }
}

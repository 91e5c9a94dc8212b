package dev.semel.sql.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Replaces connections that cannot write. One that was opened on a standby, or while the database
 * was read-only, stays so for its whole life, and a pool sees nothing wrong with it.
 */
public final class ReadOnlyRecovery {
  private static final long PAUSE = SECONDS.toNanos(1);

  private final AtomicLong ownReplacedAt = new AtomicLong(System.nanoTime() - PAUSE);
  private final AtomicLong applicationsReplacedAt = new AtomicLong(System.nanoTime() - PAUSE);
  private final AtomicReference<@Nullable HikariDataSource> poolToRefresh = new AtomicReference<>();
  private final Connections own;
  private final DataSource application;

  ReadOnlyRecovery(Connections own, DataSource application) {
    this.own = own;
    this.application = application;
  }

  /** A standby may be behind, so only a completed record counts. */
  public static Optional<StoredRecord> replayable(Optional<StoredRecord> found) {
    return found.filter(record -> record.state() == StoredRecord.State.COMPLETED);
  }

  /** Wraps a claim, since a database that takes no writes can still replay. */
  static Workers.SqlCall<StoredRecord> orReplay(
      Dialect dialect, RecordId id, Workers.SqlCall<StoredRecord> claim) {
    return connection -> {
      try {
        return claim.on(connection);
      } catch (SQLException e) {
        if (!dialect.isReadOnly(e)) {
          throw e;
        }
        Workers.rollBack(connection);
        return replayable(dialect.leasedRows().find(connection, id)).orElseThrow(() -> e);
      }
    };
  }

  /**
   * Replaces the store's own connections. False if that was done within the last second, when new
   * ones would be no better.
   */
  boolean replaceOwn() {
    boolean due = isDue(ownReplacedAt);
    if (due) {
      own.replaceAll();
    }
    return due;
  }

  /**
   * Replaces the application's connections too, since a transactional run was given this read-only
   * one. HikariCP can replace all of them. With another pool this one is aborted, so that the pool
   * drops it.
   */
  public void replace(Connection connection) throws SQLException {
    var unused = replaceOwn();
    if (!application.isWrapperFor(HikariDataSource.class)) {
      connection.abort(Runnable::run);
      return;
    }
    HikariDataSource pool = application.unwrap(HikariDataSource.class);
    poolToRefresh.set(pool);
    if (isDue(applicationsReplacedAt)) {
      OwnPool.replaceAll(pool);
    }
  }

  /**
   * The database takes writes again. The application's pool may still hold connections that were
   * opened while it did not, so they are replaced once more.
   */
  void writeSucceeded() {
    HikariDataSource pool = poolToRefresh.getAndSet(null);
    if (pool != null) {
      OwnPool.replaceAll(pool);
    }
  }

  private static boolean isDue(AtomicLong last) {
    long now = System.nanoTime();
    long before = last.get();
    return now - before >= PAUSE && last.compareAndSet(before, now);
  }
}

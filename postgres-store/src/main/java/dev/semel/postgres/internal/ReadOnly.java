package dev.semel.postgres.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.internal.transaction.SqlStates;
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
final class ReadOnly {
  static final String STATE = "25006";
  private static final long PAUSE = SECONDS.toNanos(1);

  private final AtomicLong ownReplacedAt = new AtomicLong(System.nanoTime() - PAUSE);
  private final AtomicLong applicationsReplacedAt = new AtomicLong(System.nanoTime() - PAUSE);
  private final AtomicReference<@Nullable HikariDataSource> stricken = new AtomicReference<>();
  private final Connections own;

  ReadOnly(Connections own) {
    this.own = own;
  }

  static boolean isCauseOf(Throwable failure) {
    return SqlStates.of(failure).equals(STATE);
  }

  /** A standby may be behind, so only a completed record counts. */
  static Optional<StoredRecord> replayable(Optional<StoredRecord> found) {
    return found.filter(record -> record.state() == StoredRecord.State.COMPLETED);
  }

  /** False if that was done a moment ago, so that new connections would be no better. */
  boolean replaceOwn() {
    boolean due = isDue(ownReplacedAt);
    if (due) {
      own.replaceAll();
    }
    return due;
  }

  /** A transactional run was given this connection. Any pool drops one that has been aborted. */
  void replace(DataSource application, Connection connection) throws SQLException {
    var unused = replaceOwn();
    if (!application.isWrapperFor(HikariDataSource.class)) {
      connection.abort(Runnable::run);
      return;
    }
    HikariDataSource pool = application.unwrap(HikariDataSource.class);
    stricken.set(pool);
    if (isDue(applicationsReplacedAt)) {
      OwnPool.replaceAll(pool);
    }
  }

  /** The database takes writes, so no run need fail on a connection from the time before. */
  void isOver() {
    HikariDataSource pool = stricken.getAndSet(null);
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

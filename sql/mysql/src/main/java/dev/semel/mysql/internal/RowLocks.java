package dev.semel.mysql.internal;

import static dev.semel.mysql.internal.Fragments.key;
import static dev.semel.mysql.internal.Sql.sql;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import java.sql.SQLException;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps a change to another owner's record from waiting on that owner, who may have frozen just
 * before a commit. MySQL's shortest wait for a lock is a second, and is a setting of the session.
 */
final class RowLocks {
  private static final int TRIES = 25;
  private static final long PAUSE = MILLISECONDS.toNanos(10);

  private RowLocks() {}

  /** Whether the key has a committed row. Throws if a transaction keeps that locked. */
  static boolean awaitRow(Session session, RecordId id) throws SQLException {
    Sql row = sql("select 1 from semel_record where ?", key(id));
    for (int i = 0; i < TRIES; i++) {
      if (session.finds(sql("? for update skip locked", row))) {
        return true;
      }
      if (!session.finds(row)) {
        return false;
      }
      LockSupport.parkNanos(PAUSE);
    }
    throw new StoreException(StoreException.Kind.REFUSED, "an open transaction has the record");
  }
}

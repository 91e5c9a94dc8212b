package dev.semel.mysql.internal;

import static dev.semel.mysql.internal.Sql.sql;

import dev.semel.sql.internal.RecordRows;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * The pieces of SQL that several statements share. Time is {@code utc_timestamp} in {@code
 * datetime} columns, which no session's time zone converts.
 */
final class Fragments {
  static final Sql NOW = sql("utc_timestamp(6)");
  static final Sql IS_LIVE = sql("(expires_at > ? and state <> 'released')", NOW);
  static final Sql IS_RUNNING = sql("(state = 'running' and lease_ends_at > ?)", NOW);
  static final Sql IS_LAPSED = sql("(state in ('running', 'abandoned') and not ?)", IS_RUNNING);

  /** An unfinished run that is not in the list under its owner has its namespace for a queue. */
  static final Sql IS_WATCHED = sql("(queue <=> namespace)");

  /** The columns that {@link RecordRows#read} reads. */
  static final Sql RECORD = sql("state, ?, owner, data", IS_RUNNING);

  /**
   * A user with enough rights can write to a read-only server, and would make a replica differ from
   * its primary. MySQL shows these settings as numbers, and MariaDB as words.
   */
  static final Sql IS_WRITABLE =
      sql("(concat(@@read_only, @@innodb_read_only) in ('00', 'OFFOFF', 'OFF0'))");

  /** Each server reads its own comment, and passes over the other's. */
  static final Sql SHARE_OR_SKIP =
      sql("/*!80001 for share */ /*M! lock in share mode */ skip locked");

  /** A {@code datetime} ends with the year 9999. */
  private static final long LONGEST_MICROS = TimeUnit.DAYS.toMicros(365_000);

  private Fragments() {}

  static Sql fromNow(Duration time) {
    return sql(
        "? + interval ? microsecond",
        NOW,
        Math.min(TimeUnit.MICROSECONDS.convert(time), LONGEST_MICROS));
  }

  static Sql millis(Sql time) {
    return sql("timestampdiff(microsecond, '1970-01-01', ?) div 1000", time);
  }

  static Sql key(RecordId id) {
    return sql("namespace = ? and reference = ?", id.namespace(), id.reference());
  }

  static Sql live(RecordId id) {
    return sql("? and ?", key(id), IS_LIVE);
  }

  /** The owner's record, unless it is completed. */
  static Sql unfinished(Lease lease) {
    return sql("? and owner = ? and state <> 'completed'", live(lease.id()), lease.owner());
  }

  /** The owner's record, unless it is completed or abandoned. Its lease may have ended. */
  static Sql held(Lease lease) {
    return sql("? and owner = ? and state = 'running'", live(lease.id()), lease.owner());
  }

  static Sql find(RecordId id) {
    return sql("select ? from semel_record where ?", RECORD, live(id));
  }
}

package dev.semel.postgres.internal;

import dev.semel.sql.internal.RecordRows;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;

/**
 * The pieces of SQL that leased and transactional runs share. Time is {@code clock_timestamp()}, as
 * {@code now()} stands still in a transaction.
 */
final class Fragments {
  /** Takes a namespace and a reference. */
  static final String KEY = "namespace = ? and reference = ?";

  /** Takes the same. */
  static final String LIVE = KEY + " and expires_at > clock_timestamp()";

  /** Takes milliseconds. */
  static final String FROM_NOW = "clock_timestamp() + ? * interval '1 millisecond'";

  static final String IS_RUNNING = "(state = 'running' and lease_ends_at > clock_timestamp())";

  /** The columns that {@link RecordRows#read} reads. */
  static final String RECORD = "state, " + IS_RUNNING + ", owner, data";

  static final String FIND = "select " + RECORD + " from semel_record where " + LIVE;

  /** Takes {@link #values}, and is followed by a condition. */
  static final String INSERT =
      "insert into semel_record as old (namespace, reference, state, owner, lease_ends_at,"
          + " expires_at, data) select ?, ?, ?, ?, "
          + FROM_NOW
          + ", "
          + FROM_NOW
          + ", ? where ";

  /** May be followed by another case in which the old row is replaced. */
  static final String OR_REPLACE_EXPIRED =
      " on conflict (namespace, reference) do update set state = excluded.state, owner ="
          + " excluded.owner, lease_ends_at = excluded.lease_ends_at, expires_at ="
          + " excluded.expires_at, data = excluded.data where old.expires_at <= clock_timestamp()";

  /**
   * The condition of the index {@code semel_record_unfinished}. No look-up by key may imply it: the
   * planner would prefer that index, which seems empty but is full of dead entries until a vacuum.
   */
  static final String UNLISTED =
      "state in ('running', 'abandoned') and lease_ends_at > '-infinity'";

  /**
   * A run whose loss is still to be reported if its lease has ended. A lock is none: it expires as
   * its lease ends, give or take two readings of the clock.
   */
  static final String UNREPORTED =
      "("
          + UNLISTED
          + " and (state = 'abandoned' or expires_at >= lease_ends_at + interval '25 ms')"
          + " and expires_at > clock_timestamp() - interval '1 hour')";

  /**
   * Finds the record {@code r} of a listing or step {@code u}. The casts drop the collation of
   * {@code u}, which would rule out the primary key of a table that was made with another.
   */
  static final String ITS_RECORD =
      "r.namespace = u.namespace::cstring::text and r.reference = u.reference::cstring::text";

  /** Whether the listing {@code u} is about its record {@code r} as that is now. */
  static final String IS_CURRENT =
      "r.owner = u.owner and (r.state = 'completed') = (u.state = 'completed') and r.expires_at >"
          + " clock_timestamp()";

  static final String LISTING_MATCHES = ITS_RECORD + " and " + IS_CURRENT;

  /** With {@code exists}, the planner might read all records to answer this for many listings. */
  static final String LISTING_COUNTS =
      "coalesce((select true from semel_record r where " + LISTING_MATCHES + "), false)";

  /**
   * Two columns that end the transaction of a node that has frozen or vanished. Each takes {@link
   * #idleLimit}.
   */
  static final String LIMIT_IDLENESS =
      "set_config('idle_in_transaction_session_timeout', ?, true) is null,"
          + " set_config('tcp_user_timeout', ?, true) is null";

  private Fragments() {}

  static String idleLimit(Lease lease) {
    return Long.toString(Math.min(lease.duration().toMillis(), Integer.MAX_VALUE));
  }

  /** The parameters of {@link #INSERT}, and then those of its condition. */
  static Object[] values(String state, Lease lease, byte[] data, Object... more) {
    long held = state.equals("running") ? lease.duration().toMillis() : 0;
    Object[] row = {
      lease.id().namespace(),
      lease.id().reference(),
      state,
      lease.owner(),
      held,
      held + lease.retention().toMillis(),
      data
    };
    Object[] all = Arrays.copyOf(row, row.length + more.length);
    System.arraycopy(more, 0, all, row.length, more.length);
    return all;
  }

  /**
   * The advisory lock that a transactional run holds on its key. Nodes of two releases must agree
   * on it.
   */
  static long lockOf(RecordId id) {
    return ByteBuffer.wrap(Base64.getUrlDecoder().decode(id.reference())).getLong();
  }

  /** The advisory lock under which one owner's calls on a record take turns, as two halves. */
  static long lockOfOwner(Lease lease) {
    return lockOf(lease.id()) ^ lease.owner();
  }
}

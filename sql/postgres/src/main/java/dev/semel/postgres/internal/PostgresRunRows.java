package dev.semel.postgres.internal;

import static dev.semel.postgres.internal.Fragments.FROM_NOW;
import static dev.semel.postgres.internal.Fragments.IS_RUNNING;
import static dev.semel.postgres.internal.Fragments.KEY;
import static dev.semel.postgres.internal.Fragments.LISTING_COUNTS;
import static dev.semel.postgres.internal.Fragments.LISTING_MATCHES;
import static dev.semel.postgres.internal.Fragments.LIVE;
import static dev.semel.postgres.internal.Fragments.UNREPORTED;

import dev.semel.sql.internal.RecordRows;
import dev.semel.sql.internal.RunRows;
import dev.semel.store.Lease;
import dev.semel.store.ListPosition;
import dev.semel.store.ListTotals;
import dev.semel.store.Listing;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds lost runs by a partial index of {@code semel_record}, and lists them in {@code
 * semel_unsettled}. A run that ends well writes to that table not at all.
 */
final class PostgresRunRows implements RunRows {
  /** By the transaction's own start, so that all its statements agree. */
  private static final String LAPSED =
      "(r.state = 'abandoned' or (r.state = 'running' and r.lease_ends_at <= now()))";

  /** The state of the listing of the record {@code r}, or null. */
  private static final String LISTED_AS =
      "(select u.state from semel_unsettled u where u.namespace = r.namespace and u.reference ="
          + " r.reference and "
          + Fragments.IS_CURRENT
          + ")";

  private static final String NOT_ENLISTED = LISTED_AS + " is distinct from 'lapsed'";

  /** Takes the start, the queue, the delay, the key and the owner, and then {@link #OR_RELIST}. */
  private static final String LIST =
      "insert into semel_unsettled as old (namespace, reference, owner, state, started_at,"
          + " expires_at, queue, due_at) select namespace, reference, owner, case when state ="
          + " 'completed' then state when "
          + LAPSED
          + " then 'lapsed' else "
          + LISTED_AS
          + " end, greatest(0, coalesce(?::bigint, floor(1000 * extract(epoch from"
          + " greatest(lease_ends_at, 'epoch'))))), expires_at, ?::text, "
          + FROM_NOW
          + " from semel_record r where "
          + LIVE
          + " and owner = ? and ";

  private static final String OR_RELIST =
      " on conflict (namespace, reference) do update set owner = excluded.owner, state ="
          + " excluded.state, expires_at = excluded.expires_at, queue = excluded.queue, due_at ="
          + " excluded.due_at, started_at = case when old.owner = excluded.owner then"
          + " old.started_at else excluded.started_at end";

  /** The columns of a record in a list, which has only the head of its data. */
  private static final String HEAD =
      "state, " + IS_RUNNING + " as running, owner, substr(data, 1, " + UnsettledRun.HEAD + ")";

  /** {@code offset 0} keeps this a look-up for each listing, whatever the planner estimates. */
  private static final String LISTED =
      "select r.*, u.reference, u.started_at from semel_unsettled u, lateral (select "
          + HEAD
          + " from semel_record r where "
          + LISTING_MATCHES
          + " offset 0) r where u.namespace = ? and ";

  private final PostgresLeasedRows records;

  PostgresRunRows(PostgresLeasedRows records) {
    this.records = records;
  }

  @Override
  public StoredRecord claimResumable(Connection connection, Lease lease, byte[] data)
      throws SQLException {
    return PostgresLeasedRows.claim(connection, lease, data, true);
  }

  @Override
  public boolean abandon(Connection connection, Lease lease, byte[] data, Listing listing)
      throws SQLException {
    Statements sql = PostgresLeasedRows.abandoning(lease, data);
    list(sql, lease.id(), lease.owner(), listing, "state = 'abandoned'");
    endBeingLost(sql, lease.id(), lease.owner());
    return sql.commit().run(connection, results -> results.skip().any());
  }

  @Override
  public boolean completeInDoubt(Connection connection, Lease lease, byte[] data, Listing listing)
      throws SQLException {

    Statements sql = PostgresLeasedRows.completing(lease, data);
    list(sql, lease.id(), lease.owner(), listing, "state = 'completed'");
    return Leftovers.deleteSteps(sql, lease.id())
        .commit()
        .run(connection, results -> results.skip().any());
  }

  @Override
  public List<UnsettledRun> lost(Connection connection, String namespace, int limit)
      throws SQLException {

    Statements sql =
        Statements.beginScan()
            .add(
                "select "
                    + HEAD
                    + ", reference from semel_record r where namespace = ? and lease_ends_at <="
                    + " now() and "
                    + UNREPORTED
                    + " and "
                    + NOT_ENLISTED
                    + " order by lease_ends_at limit ?",
                namespace,
                limit)
            .commit();
    return sql.run(connection, results -> runs(results, namespace, false));
  }

  @Override
  public boolean enlist(Connection connection, RecordId id, long owner, Listing listing)
      throws SQLException {
    Statements sql =
        Statements.beginByKey()
            .add(
                "select "
                    + String.join(" and ", LAPSED, UNREPORTED, NOT_ENLISTED)
                    + " from semel_record r where "
                    + KEY
                    + " and owner = ? for no key update",
                id.namespace(),
                id.reference(),
                owner);
    list(sql, id, owner, listing, "(" + LAPSED + " or " + LISTED_AS + " is not null)");
    endBeingLost(sql, id, owner);
    return sql.commit()
        .run(
            connection,
            results -> {
              ResultSet wasLost = results.next();
              return wasLost.next() && wasLost.getBoolean(1);
            });
  }

  @Override
  public List<UnsettledRun> due(Connection connection, String namespace, String queue, int limit)
      throws SQLException {
    Statements sql =
        Statements.beginScan()
            .add(
                LISTED + "queue = ? and due_at <= now() and not running order by due_at limit ?",
                namespace,
                queue,
                limit);
    return sql.commit().run(connection, results -> runs(results, namespace, false));
  }

  @Override
  public List<UnsettledRun> page(
      Connection connection, String namespace, @Nullable ListPosition after, int limit)
      throws SQLException {
    Statements sql =
        Statements.beginScan()
            .add(
                LISTED
                    + "started_at >= 0 and (started_at, reference) > (?, ?) order by started_at,"
                    + " reference limit ?",
                namespace,
                after == null ? 0L : after.startedAt().toEpochMilli(),
                after == null ? "" : after.reference(),
                limit);
    return sql.commit().run(connection, results -> runs(results, namespace, true));
  }

  /**
   * It reads a record only where the listing says that it has expired. It may have been renewed.
   */
  @Override
  public ListTotals totals(Connection connection, String namespace) throws SQLException {
    Statements sql =
        Statements.begin()
            .add("set local jit = off")
            .add(
                "select count(*), min(started_at) from semel_unsettled u where namespace = ? and"
                    + " (expires_at > now() or "
                    + LISTING_COUNTS
                    + ")",
                namespace);
    return sql.commit()
        .run(
            connection,
            results -> {
              ResultSet row = results.next();
              long count = row.next() ? row.getLong(1) : 0;
              return new ListTotals(
                  count, count == 0 ? null : Instant.ofEpochMilli(row.getLong(2)));
            });
  }

  @Override
  public Optional<StoredRecord> findFrom(Connection connection, RecordId id, int offset)
      throws SQLException {
    return Statements.beginByKey()
        .add(
            "select state, "
                + IS_RUNNING
                + ", owner, substr(data, ?) from semel_record where "
                + LIVE,
            offset + 1,
            id.namespace(),
            id.reference())
        .commit()
        .run(connection, results -> RecordRows.read(results.next()));
  }

  @Override
  public boolean reopen(Connection connection, Lease lease, long previousOwner, byte[] data)
      throws SQLException {
    return records.takeOver(connection, lease, previousOwner, data, "state = 'completed'");
  }

  @Override
  public boolean rewrite(Connection connection, RecordId id, long owner, byte[] data)
      throws SQLException {

    Statements sql =
        Statements.beginByKey()
            .add(
                "update semel_record set data = ? where "
                    + LIVE
                    + " and owner = ? and state = 'completed' returning 1",
                data,
                id.namespace(),
                id.reference(),
                owner);

    sql.add(
        "update semel_unsettled set queue = null where "
            + KEY
            + " and owner = ? and state = 'completed'",
        id.namespace(),
        id.reference(),
        owner);
    return sql.commit().run(connection, Statements.Results::any);
  }

  /** The transaction must hold the record's lock by now. */
  private static void list(
      Statements sql, RecordId id, long owner, Listing listing, String condition) {
    Instant start = listing.startedAt();
    sql.add(
        LIST + condition + OR_RELIST,
        start == null ? null : start.toEpochMilli(),
        listing.queue(),
        listing.delay().toMillis(),
        id.namespace(),
        id.reference(),
        owner);
  }

  /** Takes the record out of the index, so that no search passes over the listed ones. */
  private static void endBeingLost(Statements sql, RecordId id, long owner) {
    sql.add(
        "update semel_record r set lease_ends_at = '-infinity' where "
            + KEY
            + " and owner = ? and isfinite(lease_ends_at) and "
            + LAPSED,
        id.namespace(),
        id.reference(),
        owner);
  }

  private static List<UnsettledRun> runs(
      Statements.Results results, String namespace, boolean withStart) throws SQLException {
    List<UnsettledRun> runs = new ArrayList<>();
    ResultSet rows = results.next();
    while (rows.next()) {
      runs.add(
          new UnsettledRun(
              new RecordId(namespace, rows.getString(5)),
              RecordRows.current(rows),
              withStart ? Instant.ofEpochMilli(rows.getLong(6)) : null));
    }
    return runs;
  }
}

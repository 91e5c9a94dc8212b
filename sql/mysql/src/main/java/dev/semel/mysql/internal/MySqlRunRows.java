package dev.semel.mysql.internal;

import static dev.semel.mysql.internal.Fragments.IS_LAPSED;
import static dev.semel.mysql.internal.Fragments.IS_RUNNING;
import static dev.semel.mysql.internal.Fragments.IS_WATCHED;
import static dev.semel.mysql.internal.Fragments.IS_WRITABLE;
import static dev.semel.mysql.internal.Fragments.NOW;
import static dev.semel.mysql.internal.Fragments.fromNow;
import static dev.semel.mysql.internal.Fragments.key;
import static dev.semel.mysql.internal.Fragments.live;
import static dev.semel.mysql.internal.Fragments.millis;
import static dev.semel.mysql.internal.Sql.sql;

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
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The list of unsettled runs, as columns of their records, so that one statement changes both.
 *
 * <p>A run's {@code queue} says who looks at it next. It is the namespace alone from the claim
 * until the run is listed under its owner, and then the namespace and its follow-up's queue.
 */
final class MySqlRunRows implements RunRows {
  private static final Sql IS_COMPLETED = sql("state = 'completed'");

  /** The columns of a record in a list, which has only the head of its data. */
  private static final Sql HEAD =
      sql("state, ?, owner, left(data, " + UnsettledRun.HEAD + ")", IS_RUNNING);

  private final Server server;

  MySqlRunRows(Server server) {
    this.server = server;
  }

  @Override
  public StoredRecord claimResumable(Connection connection, Lease lease, byte[] data)
      throws SQLException {
    return MySqlLeasedRows.claim(server.on(connection), lease, true, data);
  }

  @Override
  public boolean abandon(Connection connection, Lease lease, byte[] data, Listing listing)
      throws SQLException {
    Columns change = listed(new Columns().abandoned(lease.retention(), data), lease.id(), listing);
    Session session = server.on(connection);
    session.requireUnlocked(lease.id());
    return session.changes(change.update(Fragments.unfinished(lease)));
  }

  @Override
  public boolean completeInDoubt(Connection connection, Lease lease, byte[] data, Listing listing)
      throws SQLException {
    RecordId id = lease.id();
    Columns row =
        followedUp(Columns.of(lease).completed(lease, data), id, listing)
            .set("started_at", start(listing, NOW))
            .set("listed_in", id.namespace());
    Columns change = listed(new Columns().completed(lease, data), id, listing);
    return MySqlLeasedRows.complete(server.on(connection), lease, data, change, row);
  }

  @Override
  public List<UnsettledRun> lost(Connection connection, String namespace, int limit)
      throws SQLException {
    return inQueue(connection, namespace, namespace, IS_LAPSED, limit);
  }

  @Override
  public boolean enlist(Connection connection, RecordId id, long owner, Listing listing)
      throws SQLException {
    Session session = server.on(connection);
    if (!RowLocks.awaitRow(session, id)) {
      return false;
    }
    Sql owned = sql("? and owner = ? and ?", key(id), owner, IS_WRITABLE);
    // An expired record gets these columns too, and no query shows it.
    if (session.changes(
        listed(new Columns(), id, listing)
            .update(sql("? and ? and ?", owned, IS_WATCHED, IS_LAPSED)))) {
      return true;
    }
    session.update(
        followedUp(new Columns(), id, listing)
            .update(sql("? and listed_in is not null and not ?", owned, IS_WATCHED)));
    return false;
  }

  @Override
  public List<UnsettledRun> due(Connection connection, String namespace, String queue, int limit)
      throws SQLException {
    Sql isDue = sql("due_at <= ? and expires_at > ? and not ?", NOW, NOW, IS_RUNNING);
    return inQueue(connection, namespace, namespace + " " + queue, isDue, limit);
  }

  @Override
  public List<UnsettledRun> page(
      Connection connection, String namespace, @Nullable ListPosition after, int limit)
      throws SQLException {
    Sql from = sql("true");
    if (after != null) {
      long start = after.startedAt().toEpochMilli();
      from =
          sql(
              "(started_at > ? or (started_at = ? and reference > ?))",
              start,
              start,
              after.reference());
    }
    return server
        .on(connection)
        .list(
            sql(
                "select ?, reference, started_at from ? and ? order by started_at, reference limit"
                    + " ?",
                HEAD,
                listOf(namespace),
                from,
                limit),
            row ->
                new UnsettledRun(
                    new RecordId(namespace, row.getString(5)),
                    RecordRows.current(row),
                    Instant.ofEpochMilli(row.getLong(6))));
  }

  /** Counts in the index alone, less the few that have expired and are not purged yet. */
  @Override
  public ListTotals totals(Connection connection, String namespace) throws SQLException {
    return server
        .on(connection)
        .query(
            sql(
                "select (select count(*) from semel_record force index (semel_record_listed) where"
                    + " listed_in = ?) - (select count(*) from semel_record force index"
                    + " (semel_record_expires_at) where expires_at <= ? and listed_in = ?), (select"
                    + " started_at from ? order by started_at limit 1)",
                namespace,
                NOW,
                namespace,
                listOf(namespace)),
            row -> {
              row.next();
              Long oldest = row.getObject(2, Long.class);
              return new ListTotals(
                  row.getLong(1), oldest == null ? null : Instant.ofEpochMilli(oldest));
            });
  }

  @Override
  public Optional<StoredRecord> findFrom(Connection connection, RecordId id, int offset)
      throws SQLException {
    return server
        .on(connection)
        .query(
            sql(
                "select state, ?, owner, substring(data, ?) from semel_record where ?",
                IS_RUNNING,
                offset + 1,
                live(id)),
            RecordRows::read);
  }

  @Override
  public boolean reopen(Connection connection, Lease lease, long previousOwner, byte[] data)
      throws SQLException {
    return MySqlLeasedRows.takeOver(
        server.on(connection), lease, previousOwner, data, IS_COMPLETED);
  }

  /** The time makes a repeat change the row too, as a driver may count only the rows that do. */
  @Override
  public boolean rewrite(Connection connection, RecordId id, long owner, byte[] data)
      throws SQLException {
    Columns change = new Columns().set("data", data).set("queue", null).set("due_at", NOW);
    return server
        .on(connection)
        .changes(change.update(sql("? and owner = ? and ?", live(id), owner, IS_COMPLETED)));
  }

  private List<UnsettledRun> inQueue(
      Connection connection, String namespace, String queue, Sql condition, int limit)
      throws SQLException {
    return server
        .on(connection)
        .list(
            sql(
                "select ?, reference from semel_record force index (semel_record_queue) where queue"
                    + " = ? and ? order by due_at limit ?",
                HEAD,
                queue,
                condition,
                limit),
            row ->
                new UnsettledRun(
                    new RecordId(namespace, row.getString(5)), RecordRows.current(row), null));
  }

  private static Sql listOf(String namespace) {
    return sql(
        "semel_record force index (semel_record_listed) where listed_in = ? and expires_at > ?",
        namespace,
        NOW);
  }

  /** A record that is listed already keeps its start, so that is assigned first. */
  private static Columns listed(Columns change, RecordId id, Listing listing) {
    Sql start = start(listing, sql("least(lease_ends_at, ?)", NOW));
    return followedUp(change, id, listing)
        .set("started_at", sql("if(listed_in is null, ?, started_at)", start))
        .set("listed_in", id.namespace());
  }

  private static Columns followedUp(Columns change, RecordId id, Listing listing) {
    return change
        .set("queue", listing.queue() == null ? null : id.namespace() + " " + listing.queue())
        .set("due_at", fromNow(listing.delay()));
  }

  private static Sql start(Listing listing, Sql otherwise) {
    return listing.startedAt() == null
        ? millis(otherwise)
        : sql("?", listing.startedAt().toEpochMilli());
  }
}
